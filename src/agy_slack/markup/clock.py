"""Times as results print them."""

from datetime import datetime, tzinfo

from agy_slack.parse.times import Window, local


def day_label(when: datetime, now: datetime) -> str:
    """The year is left out where only one is plausible."""
    return f"{when:%a %b} {when.day}" + ("" if -200 < (when - now).days < 150 else f" {when.year}")


def time_label(moment: int, now: datetime, zone: tzinfo | None = None) -> str:
    when = local(moment, zone or now.tzinfo)
    return f"{day_label(when, now)} {when:%H:%M}"


def window_label(window: Window, now: datetime) -> str:
    end = "now" if window.latest is None else time_label(window.latest, now)
    start = "up" if window.since is None else time_label(window.since, now)
    return f"{start} to {end} ({now.tzinfo})"
