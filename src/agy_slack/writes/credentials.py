"""Recognises credentials, so that they are never posted. An error names the kind, never the value."""

import re

from agy_slack.errors import Refused

# Each pattern starts with a literal, which keeps the scan of a 100 MB file quick.
_KINDS = {
    "a Slack token": [rb"xox[a-z]-[A-Za-z0-9%-]{10}", rb"xapp-\d-[A-Za-z0-9-]{10}"],
    "a Slack webhook address": [rb"hooks\.slack(?:-gov)?\.com/(?:services|workflows|triggers)/[\w/]{16}"],
    "a private key": [rb"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY"],
    "an AWS access key": [rb"AKIA(?<![A-Za-z0-9+/]AKIA)[A-Z0-9]{16}\b", rb"ASIA(?<![A-Za-z0-9+/]ASIA)[A-Z0-9]{16}\b"],
    "an AWS secret key": [rb"secret_access_key\W{1,5}[\w/+]{40}", rb"SECRET_ACCESS_KEY\W{1,5}[\w/+]{40}"],
    "a GitHub token": [rb"gh[pousr]_[A-Za-z0-9]{30}", rb"github_pat_\w{30}"],
    "a GitLab token": [rb"glpat-[\w-]{20}"],
    "a Google credential": [rb"AIza(?<![A-Za-z0-9+/]AIza)[\w-]{35}", rb"ya29\.[\w-]{30}", rb"GOCSPX-[\w-]{20}"],
    "an AI provider's API key": [rb"sk-(?<![\w-]sk-)(?:(?:ant|proj|svcacct|admin)-[\w-]{20}|[A-Za-z0-9]{32})"],
    "a Stripe key": [rb"k_live_(?<=[sr]k_live_)[A-Za-z0-9]{16}"],
    "a package registry token": [rb"npm_[A-Za-z0-9]{36}", rb"pypi-AgE[\w-]{30}"],
    "a SendGrid key": [rb"SG\.[\w-]{22}\.[\w-]{43}"],
    "a JSON web token": [rb"eyJ(?<![\w-]eyJ)[\w-]{8,2000}\.eyJ[\w-]{8,8000}\.[\w-]{16}"],
    "an address with a password": [
        rb"://[^\s:/@]{1,80}:(?![$<{*%]|(?i:pass(?:word)?|x+|secret|\.+)@)[^\s/@]{4,200}@[\w.-]"
    ],
}


def block_credentials(content: bytes, where: str) -> None:
    # Markdown's backslashes and UTF-16's zero bytes would hide a key from the patterns, but not from a reader.
    content = content.replace(b"\0", b"").replace(b"\\_", b"_").replace(b"\\-", b"-")
    for kind, patterns in _KINDS.items():
        if any(re.search(pattern, content) for pattern in patterns):
            raise Refused(f"Blocked: {where} holds what looks like {kind}.", "Nothing was sent. Take it out first.")
