"""Slack's name for an emoji."""

import re
from functools import cache

lazy from emoji_data_python import emoji_data

from agy_slack.errors import BadInput
from agy_slack.text import quoted

_NAME = re.compile(r"[\w+'-]{1,100}(?:::skin-tone-[2-6])?")
_SKIN_TONES = "\U0001f3fb\U0001f3fc\U0001f3fd\U0001f3fe\U0001f3ff"


def emoji_name(text: str) -> str:
    """From `tada`, `:tada:` or the glyph."""
    text = text.strip()
    name = "_".join(text.strip(":").lower().split())
    if not name.isascii() and (standard := _from_glyph(text)):
        return standard
    if not _NAME.fullmatch(name):
        raise BadInput(f"{quoted(text)} is not one emoji.", "Give its name, such as tada, or the emoji itself.")
    return name


@cache
def standard_names() -> frozenset[str]:
    return frozenset(name for emoji in emoji_data for name in emoji.short_names)


def _from_glyph(glyph: str) -> str | None:
    plain = glyph.translate(dict.fromkeys(map(ord, f"{_SKIN_TONES}\ufe0f")))
    tone = next((f"::skin-tone-{number}" for number, mark in enumerate(_SKIN_TONES, 2) if mark in glyph), "")
    return next((emoji.short_name + tone for emoji in emoji_data if emoji.char.replace("\ufe0f", "") == plain), None)
