import json

import keyring
import pytest
from keyring.backend import KeyringBackend
from keyring.backends import fail, null

from agy_slack.config import credentials
from agy_slack.config.credentials import StoredToken, find_credential
from agy_slack.config.model import DEFAULT_API_URL, Credential, Settings
from agy_slack.config.paths import secret_path
from agy_slack.errors import BadConfig, NotSignedIn

DEFAULT, WORK = Settings(), Settings(profile="work")
USER, BOT = {"SLACK_USER_TOKEN": "xoxp-user"}, {"SLACK_BOT_TOKEN": "xoxb-bot"}


class MemoryKeyring(KeyringBackend):
    priority = -1

    def __init__(self):
        self.items = {}

    def get_password(self, service, username):
        return self.items.get(username)

    def set_password(self, service, username, password):
        self.items[username] = password

    def delete_password(self, service, username):
        del self.items[username]


@pytest.fixture
def ring():
    before, memory = keyring.get_keyring(), MemoryKeyring()
    keyring.set_keyring(memory)
    yield memory
    keyring.set_keyring(before)


def store(settings=DEFAULT, root=DEFAULT_API_URL, **options):
    token = StoredToken(Credential("xoxp-stored", root, ""), "T1/U1", "@sam in Northstar")
    return credentials.store_token(settings, token, **options)


def test_the_order_is_user_variable_stored_bot_variable():
    assert find_credential(DEFAULT, BOT).token == "xoxb-bot"
    store()
    assert find_credential(DEFAULT, BOT | {"SLACK_USER_TOKEN": "${SLACK_USER_TOKEN}"}).token == "xoxp-stored"
    assert find_credential(DEFAULT, BOT | USER).token == "xoxp-user"


def test_a_named_profile_uses_only_its_own_token():
    store()
    with pytest.raises(NotSignedIn, match="agy-slack login --profile work"):
        find_credential(WORK, USER | BOT)


@pytest.mark.parametrize(
    ("token", "message"),
    [
        ("xoxc-1-secret", "browser"),
        ("xoxd-secret", "browser"),
        ("xapp-secret", "not a"),
        ("xoxp-secret\nX: y", "not a"),
    ],
)
def test_other_tokens_are_refused_without_being_repeated(token, message):
    with pytest.raises(BadConfig, match=message) as caught:
        find_credential(DEFAULT, {"SLACK_USER_TOKEN": token})
    assert "secret" not in str(caught.value)


def test_rotating_tokens_and_stray_quotes_are_accepted():
    assert find_credential(DEFAULT, {"SLACK_USER_TOKEN": ' "xoxe.xoxp-1-a"\n'}).token == "xoxe.xoxp-1-a"


def test_a_stored_token_goes_only_to_its_own_root():
    store(root="https://slack-gov.com/api/")
    for environ in ({}, {"SLACK_MCP_API_URL": "https://Slack-Gov.com"}):
        assert find_credential(DEFAULT, environ).api_url == "https://slack-gov.com/api/"
    with pytest.raises(NotSignedIn, match="stored token is for"):
        find_credential(DEFAULT, {"SLACK_MCP_API_URL": "http://127.0.0.1:1/api/"})


@pytest.mark.parametrize(
    "root",
    [
        "http://slack.example/",
        "http://127.0.0.1.example/",
        "ftp://localhost",
        "slack.com",
        "https://a:secret@b",
        "https://[",
        "https://a:b",
    ],
)
def test_a_bad_api_root_is_refused(root):
    with pytest.raises(BadConfig, match="SLACK_MCP_API_URL") as caught:
        find_credential(DEFAULT, USER | {"SLACK_MCP_API_URL": root})
    assert "a:secret" not in str(caught.value)


@pytest.mark.parametrize("backend", [fail.Keyring, null.Keyring])
def test_without_a_keyring_the_token_is_in_a_private_file(ring, backend):
    keyring.set_keyring(backend())
    path = secret_path("default.token")
    assert store() == str(path)
    assert (path.stat().st_mode & 0o777, json.loads(path.read_text())["format"]) == (0o600, 1)
    assert credentials.remove_token(DEFAULT) and not path.exists()


def test_with_a_keyring_the_token_is_in_no_file(ring):
    store()
    assert "xoxp" not in secret_path("default.token").read_text()
    assert find_credential(DEFAULT, {}).source == "the OS keyring"
    assert credentials.remove_token(DEFAULT) and ring.items == {}


def test_moving_to_the_file_leaves_no_copy_in_the_keyring(ring):
    store()
    store(use_keyring=False)
    assert (ring.items, find_credential(DEFAULT, {}).token) == ({}, "xoxp-stored")


def test_an_unreachable_keyring_does_not_switch_identity_or_fake_a_logout(ring):
    store()
    keyring.set_keyring(fail.Keyring())
    with pytest.raises(BadConfig, match="--no-keyring"):
        find_credential(DEFAULT, BOT)
    with pytest.raises(BadConfig, match="cannot be reached"):
        credentials.remove_token(DEFAULT)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "damaged"),
        ("[]", "damaged"),
        ('{"format": 1, "store": "file", "secret": 3}', "damaged"),
        ('{"format": 2}', "Upgrade"),
    ],
)
def test_a_damaged_or_newer_file_is_explained(text, message):
    store()
    secret_path("default.token").write_text(text)
    with pytest.raises(BadConfig, match=message):
        find_credential(DEFAULT, {})


def test_the_http_key_is_made_once_for_each_profile():
    key = credentials.ensure_http_key(DEFAULT, {})
    assert key == credentials.ensure_http_key(DEFAULT, {}) != credentials.ensure_http_key(WORK, {})
    assert credentials.ensure_http_key(DEFAULT, {"SLACK_MCP_HTTP_KEY": "k" * 16}) == "k" * 16


@pytest.mark.parametrize("key", ["short", "k" * 16 + "\r\nX: y", "k" * 16 + "$HOME"])
def test_a_key_that_is_weak_or_would_not_stay_text_is_refused(key):
    with pytest.raises(BadConfig, match="SLACK_MCP_HTTP_KEY"):
        credentials.ensure_http_key(DEFAULT, {"SLACK_MCP_HTTP_KEY": key})
