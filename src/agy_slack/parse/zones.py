"""Time zones by name."""

from contextlib import suppress
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError


def zone_named(name: str) -> ZoneInfo | None:
    with suppress(ZoneInfoNotFoundError, ValueError, OSError):
        return ZoneInfo(name)
    return None


def machine_zone() -> ZoneInfo:
    import tzlocal

    return tzlocal.get_localzone()
