import json
import zipfile

import pytest


def test_it_holds_the_package_and_neither_a_token_nor_settings(user, loopback):
    user.run("install", "--client", "gemini", "--profile", "work", "--deny", "#unsaid", env=loopback.shell_with())
    saved = json.loads(user.run("bundle", "--profile", "work", "--json", env=loopback.shell_with()))["saved"]
    assert saved == str(user.home / "agy-slack-work.mcpb")
    with zipfile.ZipFile(saved) as archive:
        contents = {name: archive.read(name) for name in archive.namelist()}
    assert not [name for name, data in contents.items() if loopback.token.encode() in data or b"#unsaid" in data]
    assert b"['serve', '--profile', 'work']" in contents["src/server.py"]
    assert b"MIT License" in contents["LICENSE"] and b"pytest" not in contents["pyproject.toml"]
    assert list(json.loads(contents["manifest.json"])["user_config"]) == ["mode"]


def test_the_default_profiles_asks_for_a_token(user):
    with zipfile.ZipFile(json.loads(user.run("bundle", "--json"))["saved"]) as archive:
        assert json.loads(archive.read("manifest.json"))["user_config"]["token"]["sensitive"]


@pytest.mark.parametrize(("path", "why"), [("notes.txt", "does not end in .mcpb"), ("no/such.mcpb", "Cannot write")])
def test_a_bad_path_is_explained(user, path, why):
    notes = user.write("notes.txt", "Mine.")
    assert why in user.run("bundle", path, code=2)
    assert notes.read_text() == "Mine."
