"""Editing a client's config keeps every byte that is not ours."""

import json
import os
import tempfile
import tomllib
from contextlib import contextmanager
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from agy_slack.errors import BadConfig, BadInput
from agy_slack.install import json_edit, toml_edit
from agy_slack.install.clients import CLIENTS
from agy_slack.install.config_file import ConfigFile
from agy_slack.install.entry import Http, Stdio, launch_of
from agy_slack.install.syntax import Unparsable
from tests.install.documents import json_files, strings, toml_files

STDIO = Stdio('C:\\Users\\Søren "S"\\agy-slack.exe', ("serve",))
HTTP = Http("http://127.0.0.1:8787/mcp", {"Authorization": "Bearer k"})


@contextmanager
def config(client, text):
    with tempfile.TemporaryDirectory(dir=Path.home()) as folder:
        path = Path(folder, "config.toml" if client == "codex" else "config.json")
        if text is not None:
            path.write_bytes(text.encode())
        yield ConfigFile(CLIENTS[client], path)


def text_of(file):
    return file.path.read_bytes().decode() if file.path.exists() else None


def install(file, launch=STDIO, name="agy-slack"):
    if change := file.plan_install(name, launch):
        file.apply(change)
    return text_of(file)


def uninstall(file, name="agy-slack"):
    if change := file.plan_uninstall(name):
        file.apply(change)
    return text_of(file)


def is_one_insertion(before, after):
    same = next((at for at, (a, b) in enumerate(zip(before, after, strict=False)) if a != b), len(before))
    return after.endswith(before[same:])


def check_round_trip(file, text, launches):
    written = install(file, launches[0])
    assert is_one_insertion(text, written)
    if "\r\n" in text:
        assert "\n" not in written.replace("\r\n", "")
    for launch in launches:
        install(file, launch)
        assert not file.plan_install("agy-slack", launch)
        assert launch_of(file.client, file.entries()["agy-slack"]) == launch
    assert uninstall(file) == text


launch_sequences = st.lists(
    st.sampled_from([STDIO, HTTP, Stdio("/bin/x", ("serve", "--profile", "a"))]), min_size=1, max_size=3
)


@settings(max_examples=200)
@given(json_files(), launch_sequences)
@example(("", {}), [STDIO])
@example(("\ufeff", {}), [STDIO])
@example(("// only a comment", {}), [HTTP])
@example(('{ /* mine */ "mcpServers":{"x":{"command":"x"},},}', {"mcpServers": {"x": {"command": "x"}}}), [STDIO])
def test_json_keeps_every_other_byte_and_uninstall_restores_it(generated, launches):
    text, document = generated
    with config("cursor", text) as file:
        assert file.read() == document
        check_round_trip(file, text, launches)


@settings(max_examples=150)
@given(toml_files(), launch_sequences)
def test_toml_keeps_every_other_byte_and_uninstall_restores_it(text, launches):
    with config("codex", text) as file:
        check_round_trip(file, text, launches)


@given(json_files().filter(lambda generated: generated[1].get("mcpServers")))
def test_removal_is_exact_without_the_backup(generated):
    text = generated[0].removeprefix("\ufeff")
    path = ("mcpServers", "agy-slack")
    assert json_edit.drop(json_edit.put(text, path, {"command": "x"}), path) == text


@given(json_files(), st.data())
def test_any_member_can_be_dropped_or_replaced(generated, data):
    text, document = generated[0].removeprefix("\ufeff"), generated[1]
    key = data.draw(st.sampled_from([*document, "absent"]))
    assert json_edit.load(json_edit.drop(text, (key,))) == {k: v for k, v in document.items() if k != key}
    assert json_edit.load(json_edit.put(text, (key,), [1])) == document | {key: [1]}


@settings(max_examples=300)
@given(
    st.tuples(st.just("cursor"), json_files().map(lambda generated: generated[0]))
    | st.tuples(st.just("codex"), toml_files()),
    st.integers(0, 400),
    st.integers(0, 5),
    strings | st.sampled_from(["\n", "\r", "\x00", "NaN", "\u00a0", "\x0c"]),
)
def test_a_damaged_file_is_edited_correctly_or_left_alone(sample, at, cut, inserted):
    client, text = sample
    at %= len(text) + 1
    text = text[:at] + inserted + text[at + cut :]
    with config(client, text) as file:
        try:
            written = install(file)
        except BadConfig as problem:
            assert "line" in problem.what and "column" in problem.what
            assert text_of(file) == text
        else:
            assert is_one_insertion(text, written)
            assert uninstall(file) == text


@pytest.mark.parametrize(
    ("client", "text", "place"),
    [
        ("cursor", '{\n  "mcpServers": {\n    "x": {"command"', "line 3, column 20"),
        ("cursor", '{\r\n/* a\r\nb */ "a" 1}', "line 3, column 10"),
        ("cursor", "{,}", "line 1, column 2"),
        ("cursor", "{} /* open", "line 1, column 4"),
        ("cursor", '{"a": NaN}', "line 1, column 7"),
        ("cursor", "[]", "line 1, column 1"),
        ("cursor", '{"mcpServers": []}', "line 1, column 16"),
        ("cursor", '{"mcpServers": {},\n"mcpServers": {}}', "line 2, column 1"),
        ("codex", "a = 1\nb = \n", "line 2, column 5"),
        ("codex", "a = [1,\n2", "line 2, column 2"),
        ("codex", "mcp_servers = 3", "line 1, column 15"),
    ],
)
def test_a_file_that_does_not_parse_is_named_with_its_place(client, text, place):
    with config(client, text) as file:
        with pytest.raises(BadConfig, match=place):
            install(file)
        assert text_of(file) == text


@pytest.mark.parametrize(
    ("syntax", "text"),
    [
        (json_edit, '{"a":' + "[" * 200 + "]" * 200 + "}"),
        (json_edit, '{"a":' * 100_000),
        (toml_edit, "a = " + "[" * 200 + "]" * 200),
        (toml_edit, "a = " + "[" * 100_000),
        (toml_edit, "a." * 100_000 + "a = 1"),
    ],
    ids=range(5),
)
def test_nesting_past_the_limit_is_refused(syntax, text):
    with pytest.raises(Unparsable, match="200 levels"):
        syntax.load(text)


def test_nesting_at_the_limit_is_accepted():
    assert "a" in json_edit.load('{"a":' + "[" * 199 + "]" * 199 + "}")


def test_a_file_past_the_size_limit_is_refused():
    with config("cursor", "{}") as file:
        os.truncate(file.path, 50 * 1024 * 1024 + 1)
        with pytest.raises(BadConfig, match="50 MB"):
            install(file)


def test_indentation_follows_the_file():
    text = '{\n\t"mcpServers": { // servers\n\t\t"x": {}\n\t}\n}\n'
    with config("antigravity", text) as file:
        assert install(file, Stdio("/a", ())) == text.replace(
            "servers\n", 'servers\n\t\t"agy-slack": {\n\t\t\t"command": "/a",\n\t\t\t"args": []\n\t\t},\n'
        )


def test_what_the_user_added_to_a_json_entry_stays():
    entry = '{\n  "command": "old", // mine\n  "timeout": 5,\n  "env": {"A": "b"},\n  "args": ["serve"]\n}'
    with config("gemini", f'{{"mcpServers": {{"agy-slack": {entry}}}}}') as file:
        before = text_of(file)
        assert install(file, Stdio("/new", ("serve",))) == before.replace('"old"', '"/new"')


@pytest.mark.parametrize(
    "entry",
    [
        '[mcp_servers.agy-slack]\ncommand = "old" # mine\nrequired = true\n[mcp_servers.agy-slack.env]\nA = "b"\n',
        '[mcp_servers]\nagy-slack = { command = "old", required = true, env = { A = "b" } } # mine\n',
        'mcp_servers.agy-slack.required = true # mine\nmcp_servers."agy-slack".env.A = "b"\n',
    ],
)
def test_what_the_user_added_to_a_toml_entry_stays(entry):
    rest = "\n# About the next table.\n[other]\nx = 1\n"
    with config("codex", entry + rest) as file:
        assert "# mine" in install(file)
        assert tomllib.loads(text_of(file))["mcp_servers"]["agy-slack"]["env"] == {"A": "b"}
        install(file, HTTP)
        assert file.entries()["agy-slack"] == {"required": True, "url": HTTP.url, "http_headers": HTTP.headers}
        assert uninstall(file).endswith(rest.lstrip())
        assert file.entries() == {}


def test_uninstall_keeps_what_changed_since():
    with config("cursor", "{}") as file:
        document = json.loads(install(file))
        file.path.write_text(json.dumps(document | {"later": 1}))
        assert json.loads(uninstall(file)) == {"mcpServers": {}, "later": 1}


@pytest.mark.parametrize("client", ["cursor", "codex"])
def test_a_file_that_we_made_goes_with_its_last_entry(client):
    with config(client, None) as file:
        install(file)
        install(file, name="agy-slack-work")
        uninstall(file)
        assert list(file.entries()) == ["agy-slack-work"]
        assert uninstall(file, "agy-slack-work") is None


def test_a_symlink_and_the_mode_survive(tmp_path):
    target = tmp_path / "dotfiles.json"
    target.write_text("{}")
    target.chmod(0o640)
    with config("cursor", None) as file:
        file.path.symlink_to(target)
        install(file)
        assert (file.path.readlink(), target.stat().st_mode & 0o777) == (target, 0o640)
        assert (file.backup.read_text(), file.backup.stat().st_mode & 0o777) == ("{}", 0o600)
        uninstall(file)
        assert (file.path.readlink(), target.read_text()) == (target, "{}")


def test_a_change_made_meanwhile_is_not_overwritten():
    with config("claude", "{}") as file:
        change = file.plan_install("agy-slack", STDIO)
        file.path.write_text('{"new": 1}')
        with pytest.raises(BadConfig, match="changed while"):
            file.apply(change)
        assert text_of(file) == '{"new": 1}'


def test_a_path_that_the_client_would_expand_is_refused():
    with config("gemini", "{}") as file, pytest.raises(BadInput, match="as a variable"):
        install(file, Stdio("/home/a$b/agy-slack", ()))


def test_moving_to_http_does_not_lose_a_rule_in_the_entry():
    text = '[mcp_servers.agy-slack]\ncommand = "x"\nenv = { SLACK_MCP_DENY_CHANNELS = "#hr" }\n'
    with config("codex", text) as file:
        with pytest.raises(BadInput, match="SLACK_MCP_DENY_CHANNELS"):
            install(file, HTTP)
        assert text_of(file) == text
