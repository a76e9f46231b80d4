"""Recognises credentials, so that they are not posted. Only their kind is ever named, never their value."""

import binascii
import hashlib
import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote_to_bytes

# Each pattern starts with a literal, which keeps the scan of a 100 MB file quick.
_KINDS = {
    "a Slack token": [rb"xox[a-z]-(?=[\w%-]{0,60}[0-9])[A-Za-z0-9%-]{10,60}", rb"xapp-\d-[A-Za-z0-9-]{10,60}"],
    "a Slack webhook address": [rb"hooks\.slack(?:-gov)?\.com/(?:services|workflows|triggers)/[\w/]{16,60}"],
    "a private key": [rb"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY"],
    "an AWS access key": [rb"AKIA(?<![A-Za-z0-9+/]AKIA)[A-Z0-9]{16}\b", rb"ASIA(?<![A-Za-z0-9+/]ASIA)[A-Z0-9]{16}\b"],
    "an AWS secret key": [rb"ecret[_ ]?[aA]ccess[_ ]?[kK]ey\W{1,8}[\w/+]{40}", rb"SECRET_ACCESS_KEY\W{1,8}[\w/+]{40}"],
    "a GitHub token": [rb"gh[pousr]_[A-Za-z0-9]{30}", rb"github_pat_\w{30}"],
    "a GitLab token": [rb"glpat-[\w-]{20}"],
    "a Google credential": [rb"AIza(?<![A-Za-z0-9+/]AIza)[\w-]{35}", rb"ya29\.[\w-]{30}", rb"GOCSPX-[\w-]{20}"],
    "an AI provider's API key": [rb"sk-(?<![\w-]sk-)(?:(?:ant|proj|svcacct|admin)-[\w-]{20}|[A-Za-z0-9]{32})"],
    "a Stripe key": [rb"k_live_(?<=[sr]k_live_)[A-Za-z0-9]{16}"],
    "a package registry token": [rb"npm_[A-Za-z0-9]{36}", rb"pypi-AgE[\w-]{30}"],
    "a SendGrid key": [rb"SG\.[\w-]{22}\.[\w-]{43}"],
    "a JSON web token": [rb"eyJ(?<![\w-]eyJ)[\w-]{8,2000}\.eyJ[\w-]{8,8000}\.[\w-]{16}"],
}
_PLACEHOLDER_WORD = re.compile(rb"your|YOUR|example|EXAMPLE|placeholder|PLACEHOLDER|redacted|REDACTED|x{6}|X{6}")

_PASSWORD_IN_URL = re.compile(rb"://(?P<user>[^\s:/@?#]{0,80}):(?P<password>[^\s/]{4,200})@(?P<host>[\w.-]+)")
_NOT_A_PASSWORD = re.compile(
    rb"""
      [0-9]{1,5}[?#,;|)"'>].*             # A port, and then something that holds an email address.
    | \$[A-Z_][A-Z0-9_]* | \$[{(].*        # A variable.
    | [<{\[].*[>}\]] | %\w+% | %\(\w+\)s  # A blank to fill in.
    | [*xX.]+
    | (?i: \$?(?:(?:my|your|the|db)[_-]?)? (?:pass|passwd|password|pwd|secret|token) | changeme | redacted )
    """,
    re.VERBOSE,
)
_LOCAL_HOST = re.compile(rb"[\w-]+|127\.0\.0\.1|0\.0\.0\.0")

_PERCENT_ESCAPE = re.compile(rb"%[0-9A-Fa-f]{2}")
_BASE64_RUN = re.compile(rb"[A-Za-z0-9+/]{20,}")
_HEX_RUN = re.compile(rb"[0-9A-Fa-f]{32,}")
_FROM_URL_SAFE = bytes.maketrans(b"-_", b"+/")
_CHUNK, _LONGEST_CREDENTIAL = 4_000_000, 30_000


class Credential(NamedTuple):
    kind: str
    where: str
    """Such as "the file"."""
    digest: str
    """Tells one blocked text from another, and is too short to test a guessed password against."""


def credential_in(content: bytes, where: str) -> Credential | None:
    kind = find_credential(content)
    return Credential(kind, where, hashlib.sha256(content).hexdigest()[:6]) if kind else None


def find_credential(content: bytes) -> str | None:
    """The kind of the first credential in it, as it stands or in base64, hex or URL encoding."""
    for start in range(0, len(content), _CHUNK):
        for reading in _readings(content[start : start + _CHUNK + _LONGEST_CREDENTIAL]):
            if kind := _plain_credential(reading):
                return kind
    return None


def concealed(text: str) -> str:
    """For showing the person a text that holds a credential."""
    text = re.sub(
        r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY.*?(?:-----END [^\n]*|\Z)", "[a private key]", text, flags=re.DOTALL
    )
    # Words first, then whole lines, since a key may be known only by the words before it.
    for piece in (r"\S+", r"\S.*"):
        text = re.sub(piece, _concealed_piece, text)
    kind = find_credential(text.encode())
    return f"[not shown, since it holds {kind}]" if kind else text


def _concealed_piece(piece: re.Match[str]) -> str:
    kind = find_credential(piece[0].encode())
    return f"[{kind}]" if kind else piece[0]


def _readings(content: bytes) -> Iterator[bytes]:
    # Markdown's backslashes and UTF-16's zero bytes would hide a key from the patterns, but not from a reader.
    content = content.replace(b"\0", b"").replace(b"\\_", b"_").replace(b"\\-", b"-").replace(b"\\/", b"/")
    yield content
    if _PERCENT_ESCAPE.search(content):
        content = unquote_to_bytes(content)
        yield content

    # Encoders wrap their lines, and a run may start with a word that is not part of it. So each run is decoded
    # from every offset. The padding between runs decodes to bytes that no credential holds.
    runs = _BASE64_RUN.findall(content.translate(_FROM_URL_SAFE, delete=b"\r\n"))
    encoded = b"////".join(run + b"/" * (-len(run) % 4) for run in runs)
    for offset in range(4 if runs else 0):
        yield binascii.a2b_base64(encoded[offset:] + b"/" * offset).replace(b"\0", b"")
    runs = _HEX_RUN.findall(content.replace(b"\\x", b"").translate(None, delete=b"\r\n :"))
    encoded = b"ff".join(run + b"f" * (len(run) % 2) for run in runs)
    for offset in range(2 if runs else 0):
        yield binascii.a2b_hex(encoded[offset:] + b"f" * offset)


def _plain_credential(content: bytes) -> str | None:
    for kind, patterns in _KINDS.items():
        for pattern in patterns:
            if any(not _PLACEHOLDER_WORD.search(found[0]) for found in re.finditer(pattern, content)):
                return kind
    if any(map(_is_real_password, _PASSWORD_IN_URL.finditer(content))):
        return "an address with a password"
    return None


def _is_real_password(address: re.Match[bytes]) -> bool:
    is_local_default = address["password"] == address["user"] and _LOCAL_HOST.fullmatch(address["host"])
    return not is_local_default and not _NOT_A_PASSWORD.fullmatch(address["password"])
