"""Credentials are blocked in every mode, and a second one locks a model's writes."""

import base64
from urllib.parse import quote

import pytest

from agy_slack.session.session import Reply
from agy_slack.writes.credentials import concealed, find_credential
from tests.support.world import HOUR, answer

# In two halves, so that no scanner takes this file for a leak.
SECRETS = {
    "Slack token": "xoxb-" + "1234567890-abcdefghij",
    "AWS access key": "AKIA" + "A1" * 8,
    "AWS secret key": '"SecretAccessKey": "' + "aB3/" * 10 + '"',
    "GitHub token": "ghp\\_" + "a1" * 18,
    "private key": "-----BEGIN RSA " + "PRIVATE KEY-----",
    "API key": "sk-ant-" + "a1" * 20,
    "password": "postgres://app:" + "hunter22@db.example/x",
}
TOKEN, KEY = SECRETS["Slack token"], SECRETS["AWS access key"]
every_secret = pytest.mark.parametrize(("kind", "secret"), SECRETS.items(), ids=list(SECRETS))
ENCODINGS = {
    "base64": lambda data: base64.b64encode(data).decode(),
    "base64, shifted": lambda data: base64.b64encode(b"k=" + data + b"\n").decode(),
    "base64, wrapped": lambda data: base64.encodebytes(b"x " * 25 + data).decode(),
    "base64 in a path": lambda data: "https://a.example/p/" + base64.urlsafe_b64encode(data).decode().rstrip("="),
    "base64 of UTF-16": lambda data: base64.b64encode(data.decode().encode("utf-16-le")).decode(),
    "hex": lambda data: "id " + data.hex(),
    "hex pairs": lambda data: data.hex(" ").upper(),
    "URL": lambda data: "https://a.example/?q=" + "".join(f"%{byte:02X}" for byte in data),
    "base64 in a URL": lambda data: "?q=" + quote(base64.b64encode(data), safe=""),
}


@every_secret
def test_a_credential_is_blocked_by_kind(world, tmp_path, kind, secret):
    (tmp_path / "a.txt").write_text(f"key={secret}", encoding="utf-16")
    world.set(mode="write", upload_dirs=str(tmp_path))
    errors = [
        world.error("upload", channel="#eng", path="a.txt"),
        world.error("send", channel="#eng", text=f"use `{secret}`"),
        world.error("upload", channel="#eng", filename="a", content=secret),
        world.error("create_channel", name="x", topic=secret),
        world.error("status", text=secret),
    ]
    assert all(kind in error and secret[-10:] not in error for error in errors)
    assert world.written == []


@every_secret
@pytest.mark.parametrize("encode", ENCODINGS.values(), ids=list(ENCODINGS))
def test_an_encoded_credential_is_recognised_and_concealed(kind, secret, encode):
    text = f"before\n{encode(secret.replace(chr(92), '').encode())}\nafter"
    assert kind in find_credential(text.encode())
    assert find_credential(concealed(text).encode()) is None


@pytest.mark.parametrize("password", [":s3cretpw", "app:$ecr3tPass", "app:p#ss?w0rd", "admin:admin", "app:12345678"])
def test_passwords_in_urls(password):
    assert find_credential(f"redis://{password}@cache.internal.example:6379".encode()) == "an address with a password"


def test_a_key_far_into_a_large_file_is_found():
    assert find_credential(b"." * 7_999_990 + KEY.encode() + b"." * 100) == "an AWS access key"


def test_a_key_that_marks_split_is_blocked(world):
    world.set(mode="write")
    assert "AWS access key" in world.error("send", channel="#eng", text=f"`{KEY[:8]}`{KEY[8:]}")


@pytest.mark.parametrize(
    "text",
    [
        "postgres://postgres:postgres@localhost",
        "amqp://guest:guest@rabbit:5672",
        "xoxb-your-token-here and xoxp-1234-xxxxxxxxxx and xoxp- tokens",
        "http://localhost:3000?email=bob@example.com",
        "https://a.b:8080/x@y",
        "postgres://user:password@host, mysql://root:${DB_PASS}@db, redis://:$REDIS_PW@a.b, ftp://me:<secret>@a.b",
        "ghp_" + "x" * 36,
        "the task-force-for-the-very-long-launch-plan",
        "commit 4163c05e332eb5f6dce85343ce9689d1bb2099c3 and "
        + base64.b64encode(b"nothing to see here at all").decode(),
    ],
)
def test_placeholders_and_ordinary_text_pass(world, text):
    world.set(mode="write")
    assert world.call("send", channel="#eng", text=text).startswith("Sent")


def test_two_different_blocked_texts_in_an_hour_lock_every_process(world):
    world.set(mode="write")
    world.error("send", channel="#eng", text=TOKEN)
    assert "unlock" not in world.error("send", channel="#ops", text=TOKEN)
    world.wait(HOUR + 1)
    assert "unlock" not in world.error("send", channel="#eng", text=KEY)
    world.restart()
    assert "`agy-slack unlock`" in world.error("send", channel="#eng", text=base64.b64encode(KEY.encode()).decode())

    world.wait(100 * HOUR)
    world.restart()
    assert "`agy-slack unlock`" in world.error("send", channel="#eng", text="harmless")
    assert world.written == []
    assert "locked" in world.call("whoami")
    assert KEY.encode() not in world.state_path.read_bytes()


def test_the_lock_stops_what_was_previewed_or_asked_before_it(world):
    world.call("send", channel="#eng", text="one")
    asked = world.run(answer(world.session, "send", {"channel": "#eng", "text": "two"}, "client"))
    for secret in (TOKEN, KEY):
        world.error("send", channel="#eng", text=secret)
    assert "locked" in world.error("send", channel="#eng", text="one", confirm=True)
    accept = Reply(asked.record.question, "accept")
    assert (
        "locked" in world.run(answer(world.session, "send", {"channel": "#eng", "text": "two"}, "client", accept)).text
    )
    assert world.written == []


def test_a_clients_dialog_cannot_approve_a_credential(world):
    assert world.run(answer(world.session, "send", {"channel": "#eng", "text": KEY}, "client")).text.startswith(
        "Blocked"
    )
