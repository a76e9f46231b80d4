"""Time zones by name."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

lazy import tzlocal

from agy_slack.parse.days import SeveralReadings

# People write PST in July too, so each of these means a place's own time. dateparser would take a fixed offset.
_SPOKEN = {
    "America/Los_Angeles": "pt pst pdt pacific",
    "America/Denver": "mt mst mdt mountain",
    "America/Chicago": "ct cst cdt central",
    "America/New_York": "et est edt eastern",
    "America/Sao_Paulo": "brt",
    "Europe/London": "bst uk",
    "Europe/Berlin": "cet cest",
    "Europe/Athens": "eet eest",
    "Asia/Kolkata": "ist",
    "Europe/Dublin": "ist",
    "Asia/Jerusalem": "ist idt",
    "Asia/Shanghai": "cst",
    "Asia/Singapore": "sgt",
    "Asia/Hong_Kong": "hkt",
    "Asia/Tokyo": "jst",
    "Asia/Seoul": "kst",
    "Australia/Sydney": "aet aest aedt",
    "Pacific/Auckland": "nzt nzst nzdt",
}
_OFFSET = r"(?:utc|gmt)(?:([+-])([0-9]{1,2})(?::?([0-5][0-9]))?)?"


def zone_named(name: str) -> ZoneInfo | None:
    with suppress(ZoneInfoNotFoundError, ValueError, OSError):
        return ZoneInfo(name)
    return None


def typed_zone(word: str, now: datetime) -> tzinfo | None:
    """The zone that a lower-case word after a time means, to someone whose clock shows `now`."""
    if offset := re.fullmatch(_OFFSET, word):
        sign, hours, minutes = offset.groups("0")
        ahead = timedelta(hours=int(hours), minutes=int(minutes))
        return timezone(-ahead if sign == "-" else ahead) if ahead else UTC
    if word == (now.tzname() or "").lower():
        return now.tzinfo
    if "/" in word and word[0].isalpha():
        names = [name for name in available_timezones() if name.lower() == word]
    else:
        names = [name for name, spoken in _SPOKEN.items() if word in spoken.split()]
    if len(names) > 1:
        raise SeveralReadings(*names)
    return ZoneInfo(names[0]) if names else None


def machine_zone() -> ZoneInfo:
    return tzlocal.get_localzone()
