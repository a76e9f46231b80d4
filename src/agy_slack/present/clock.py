"""Times as results print them."""

from datetime import datetime, tzinfo

from agy_slack.parse.times import Window, local, moment_of


def date_label(when: datetime, now: datetime) -> str:
    """The year is left out where only one is plausible."""
    is_near = -200 < (when - now).days < 150
    return f"{when:%b} {when.day}" if is_near else f"{when:%b} {when.day} {when.year}"


def day_label(when: datetime, now: datetime) -> str:
    return f"{when:%a} {date_label(when, now)}"


def time_label(moment: int, now: datetime, zone: tzinfo | None = None) -> str:
    when = local(moment, zone or now.tzinfo)
    return f"{day_label(when, now)} {when:%H:%M}"


def zoned_time(now: datetime, moment: int | None = None, zone: tzinfo | None = None) -> str:
    """By default, now and in the user's zone."""
    return f"{time_label(moment or moment_of(now), now, zone)} ({zone or now.tzinfo})"


def window_label(window: Window, now: datetime) -> str:
    end = "now" if window.latest is None else time_label(window.latest, now)
    start = "up" if window.since is None else time_label(window.since, now)
    return f"{start} to {end} ({now.tzinfo})"


def window_or_any_time(window: Window, now: datetime) -> str:
    if window == Window():
        return f"any time ({now.tzinfo})"
    return window_label(window, now)
