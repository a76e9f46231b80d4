"""What only the person can do, at their terminal's prompt."""

from tests.support.terminal import on_terminal, piped, sent, unstyled

KEYS = ["ghp_" + "a1B2c3D4e" * 4, "ghp_" + "Z9y8X7w6v" * 4]


def test_only_the_person_can_send_a_credential(network, monkeypatch):
    monkeypatch.setenv("SLACK_MCP_MODE", "write")
    assert piped("send", "eng", KEYS[0])[0] == 3
    assert on_terminal("send", "eng", KEYS[0], keys=b"\n")[0] == 3
    assert sent(network) == []
    code, shown = on_terminal("send", "eng", KEYS[0], keys=b"y\n")
    assert (code, sent(network)) == (0, [KEYS[0]])
    assert "GitHub" in shown
    assert KEYS[0] not in shown


def test_only_the_person_can_unlock(network, monkeypatch):
    monkeypatch.setenv("SLACK_MCP_MODE", "write")
    for key in KEYS:
        piped("send", "eng", key)
    assert "agy-slack unlock" in piped("send", "eng", "hi")[2]
    assert piped("unlock", stdin=b"y\n")[0] == 3
    assert on_terminal("unlock", keys=b"\n")[0] == 3
    assert piped("send", "eng", "hi")[0] == 3
    assert on_terminal("send", "eng", "mine", keys=b"y\n")[0] == 0
    assert "Unlocked." in unstyled(on_terminal("unlock", keys=b"y\n")[1])
    assert (piped("send", "eng", "hi")[0], sent(network)) == (0, ["mine", "hi"])
