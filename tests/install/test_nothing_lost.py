"""Settings, comments and secrets that an install or an uninstall could lose, leave behind or show."""

import json
import tomllib

import pytest

CURSOR, PROFILE = ".cursor/mcp.json", ".config/agy-slack/default.toml"


@pytest.mark.parametrize(
    ("client", "name", "text"),
    [
        ("cursor", CURSOR, '{"mcpServers":{"db":{"args":["postgres://u:their-secret@h"]}}}'),
        ("cursor", CURSOR, '{\n"mcpServers": {\n"db": {"env": {"KEY": "their-secret"}}\n}}'),
        ("codex", ".codex/config.toml", "[mcp_servers.gh.env]\nTOKEN = 'their-secret'"),
    ],
)
def test_a_dry_run_hides_other_servers_values(user, client, name, text):
    user.write(name, text)
    output = user.run("install", "--client", client, "--demo", "--dry-run")
    assert '"--demo"' in output
    assert "their-secret" not in output


def test_a_deny_flag_and_a_deny_variable_are_both_saved(user):
    user.run("install", "--client", "cursor", "--deny", "#random", env={"SLACK_MCP_DENY_CHANNELS": "#eng"})
    saved = (user.home / PROFILE).read_text()
    assert "#random" in saved and "#eng" in saved


def test_the_mode_stays_saved_while_any_client_has_the_skill(user):
    user.run("install", "--client", "claude", "--skill")
    user.run("install", "--client", "cursor", "--mode", "")
    assert 'mode = "confirm"' in (user.home / PROFILE).read_text()


def test_comments_inside_a_list_of_rules_are_kept(user, loopback):
    path = user.write(PROFILE, 'deny = [\n  "#eng", # legal said so\n  # "#design",\n]\n')
    user.run("install", "--client", "cursor", "--deny", "#eng,#ops", env=loopback.shell_with())
    assert all(kept in path.read_text() for kept in ("legal said so", '# "#design"', "C0ENG", "C0OPS"))


def test_a_rule_is_saved_whatever_its_lists_layout(user):
    path = user.write(PROFILE, 'deny = [\n    "#legal" # old\n  , "#hr" # private\n]\n')
    user.run("install", "--client", "cursor", "--deny", "#hr,#ceo,#board")
    assert tomllib.loads(path.read_text())["deny"] == ["#hr", "#ceo", "#board"]


def test_the_default_entry_is_not_moved_by_a_shells_profile(user):
    user.run("install", "--client", "cursor")
    assert user.servers(CURSOR)["agy-slack"]["args"] == ["serve", "--profile", "default"]


def test_a_profile_in_the_entrys_own_env_still_counts(user):
    user.write(CURSOR, json.dumps({"mcpServers": {"agy-slack": {"env": {"SLACK_MCP_PROFILE": "work"}}}}))
    user.run("install", "--client", "cursor")
    assert user.servers(CURSOR)["agy-slack"]["args"] == ["serve"]


def test_elicit_is_written_into_the_entry(user):
    user.run("install", "--client", "cursor", "--demo", env={"SLACK_MCP_ELICIT": " OFF"})
    assert user.servers(CURSOR)["agy-slack-demo"]["env"] == {"SLACK_MCP_ELICIT": "off"}


def test_a_token_in_the_entry_is_pointed_out(user, loopback):
    env = loopback.shell_with()
    user.write(CURSOR, json.dumps({"mcpServers": {"agy-slack": {"env": env}}}))
    assert "holds a Slack token" in user.run("install", "--client", "cursor")


def test_uninstall_cleans_windsurfs_former_folder(user):
    (user.home / ".codeium/windsurf").mkdir(parents=True)
    user.run("install", "--client", "windsurf", "--demo", "--skill")
    (user.home / ".config/devin").mkdir(parents=True)
    user.run("uninstall", "--client", "windsurf")
    assert [name for name in user.files_holding("agy-slack") if name.startswith(".codeium")] == []


def test_uninstall_takes_the_add_ons_of_a_client_that_shares_the_file(user):
    (user.home / "project").mkdir()
    user.run("install", "--client", "claude,copilot", "--demo", "--skill", "--trust-reads", "--workspace", "project")
    user.run("uninstall", "--client", "copilot", "--workspace", "project")
    assert [name for name in user.files_holding("agy-slack") if name.startswith("project")] == []


def test_uninstall_passes_by_a_broken_config_that_never_had_us(user):
    user.write(CURSOR, '{"mcpServers": {')
    assert "Nothing changed" in user.run("uninstall")


def test_a_real_entry_does_not_pass_against_the_demos_server(user):
    with user.serving("--demo") as served:
        assert "serves another workspace" in user.run("install", "--client", "cursor", "--http", served.url, code=1)


def test_a_proxys_password_is_saved_even_if_slack_fails(user, loopback):
    loopback.network.fail("auth.test", "500", times=None)
    user.run(
        "install", "--client", "cursor", env=loopback.shell_with() | {"HTTPS_PROXY": "http://bob:hunter2@127.0.0.1:9"}
    )
    assert [name for name in user.files_holding("hunter2") if "/secrets/" in name]
