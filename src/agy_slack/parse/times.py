"""Everyday times, read against an injected clock and zone. What could mean two things is refused."""

import re
from datetime import UTC, datetime, time, timedelta, tzinfo
from typing import NamedTuple

from agy_slack.errors import BadInput
from agy_slack.models import micros
from agy_slack.parse.days import SeveralReadings, parse_days, recurs, weekday_of
from agy_slack.parse.zones import typed_zone
from agy_slack.text import quoted

SECOND = 1_000_000
MINUTE, HOUR, DAY = 60 * SECOND, 3600 * SECOND, 86_400 * SECOND

_UNITS = {
    name: length
    for length, names in {
        timedelta(seconds=1): "s sec secs second seconds",
        timedelta(minutes=1): "m min mins minute minutes",
        timedelta(hours=1): "h hr hrs hour hours",
        timedelta(days=1): "d day days",
        timedelta(weeks=1): "w wk wks week weeks",
        timedelta(days=30): "mo month months",
        timedelta(days=365): "y yr yrs year years",
    }.items()
    for name in names.split()
}
_DAY_PARTS = {"morning": (0, 12), "afternoon": (12, 18), "evening": (18, 24), "night": (18, 24)}
_CALENDAR_UNITS = ("week", "month", "quarter", "year")
_START_OF_WORK = time(9)
_LAST_DOUBTFUL_HOUR, _EARLIEST_EVENING_HOUR = 7, 5
_ALIASES = {
    "tonight": "today evening",
    "last night": "yesterday evening",
    "end of day": "today",
    "end of the day": "today",
    "eod": "today",
}
# These patterns are compiled on first use, since most calls need few of them.
_CLOCK = (
    r"(?:^| )(?:(?:at )?(?:(?P<named>noon|midnight)"
    r"|(?P<hour>[0-9]{1,2})(?=:| ?[ap]\.?m|\.[0-9]{2} ?[ap])(?:[:.](?P<minute>[0-9]{2}))?(?::(?P<second>[0-9]{2}))?"
    r"(?: ?(?P<half>[ap])\.?m\.?)?)|at (?P<bare_hour>[0-9]{1,2}))(?: (?:on |in the )?|$)"
)
_AMOUNT = r"(?:([0-9]{1,6}(?:\.[0-9]+)?) ?|an? )([a-z]+) ?"
_DURATION = rf"(?:(?P<lead>last|past|in|for|next) )?(?P<amounts>(?:{_AMOUNT})+?)(?P<ago> ago)?"
_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_LONGEST = 100
_HALF_A_YEAR = 183 * DAY
_PAST_ANY_TS = 10**10 * SECOND
_PAST_FORMS = "today, yesterday, this morning, this week, monday, last friday, 9am, 4h, 7d, Jan 5, December, Q4"
_FUTURE_FORMS = "9am, tomorrow morning, monday 14:30, 30m, 4h, Jan 5 9am, 9am PT"


class Span(NamedTuple):
    """A named stretch of time, in microseconds. An instant starts where it ends."""

    start: int
    end: int

    @property
    def last(self) -> int:
        """The last moment inside it."""
        return self.end if self.end == self.start else self.end - 1


class Window(NamedTuple):
    """Both bounds are inclusive. None leaves that side open."""

    since: int | None = None
    latest: int | None = None

    def holds(self, moment: int) -> bool:
        return (self.since or 0) <= moment and (self.latest is None or moment <= self.latest)


def moment_of(when: datetime) -> int:
    return (when - datetime(1970, 1, 1, tzinfo=UTC)) // timedelta(microseconds=1)


def local(moment: int, zone: tzinfo | None) -> datetime:
    return datetime.fromtimestamp(moment // SECOND, zone)


def parse_window(since: str | None, latest: str | None, now: datetime) -> Window:
    if not since:
        return Window(None, parse_time(latest, now).last if latest else None)

    start = parse_time(since, now).start
    end = _end_after(start, since, latest, now).last if latest else None
    if start > moment_of(now) + MINUTE:
        raise BadInput(f"since {quoted(since)} is in the future: it is {now:%a %b %d %H:%M}.", "Give a past time.")
    if end is not None and end < start:
        first, last = (f"{local(moment, now.tzinfo):%a %b %d %Y %H:%M}" for moment in (start, end))
        raise BadInput(f"since ({first}) is after latest ({last}).", "Correct one of them.")
    return Window(start, end)


def _end_after(start: int, since: str, latest: str, now: datetime) -> Span:
    """In "monday 2pm to 4pm" and "Mar 1 to Mar 31", the end is the first such time after the start."""
    span = parse_time(latest, now)
    words, _ = _without_zone(_words(latest), now)
    day = re.sub(_CLOCK, " ", words).strip()
    is_on_same_day = not day and _duration(_words(since), forward=False) is None
    could_be_later = not day or recurs(day)
    names_its_year = bool(re.search(r"\b[0-9]{4}\b", since)) and weekday_of(day) is None
    if is_on_same_day or (could_be_later and (span.end <= start or names_its_year)):
        _, in_its_zone = _without_zone(_words(since), now)
        later = parse_time(latest, local(start, in_its_zone.tzinfo), forward=True)
        if later.start - start < _HALF_A_YEAR or names_its_year:
            return later
    return span


def parse_future(text: str, now: datetime, *, whole_day: bool, their_zone: tzinfo | None = None) -> int:
    """`whole_day` lets a bare day run to its end, as a status does. A message needs a clock time."""
    there = now
    if theirs := re.fullmatch(r"(.+) (?:their|his|her) time\W*", text, re.IGNORECASE):
        if their_zone is None:
            fix = "It needs a DM with one person whose profile has a zone. Otherwise name the zone, as in 9am PT."
            raise BadInput(f"{quoted(text)} does not say whose time.", fix)
        there = now.astimezone(their_zone)
    span = parse_time(theirs[1] if theirs else text, there, forward=True)
    if span.start != span.end and not whole_day:
        raise BadInput(f"{quoted(text)} has no time of day.", f"Use a form such as: {_FUTURE_FORMS}.")
    if span.end <= moment_of(now):
        raise BadInput(f"{quoted(text)} has passed: it is {there:%a %b %d %H:%M}.", "Give a later time.")
    return span.end


def parse_time(text: str, now: datetime, *, forward: bool = False) -> Span:
    span = None
    try:
        if len(text.strip()) <= _LONGEST:
            span = _read(*_without_zone(_words(text), now), forward)
    except SeveralReadings as readings:
        raise BadInput(f"{quoted(text)} could mean {' or '.join(readings.args)}.", "Say which.") from None
    except ValueError, OverflowError:
        span = None
    if span is None or not 0 <= span.start <= span.end < _PAST_ANY_TS:
        raise BadInput(
            f"{quoted(text)} is ambiguous, or not a time.",
            f"Use a form such as: {_FUTURE_FORMS if forward else _PAST_FORMS}, 2027-01-05, 2027-01-05T09:00, or a ts.",
        )
    return span


def _words(text: str) -> str:
    words = " ".join(text.lower().replace(",", " ").strip().strip("\"'").split())
    words = re.sub(r"^(?:(?:since|from|until|till|on|over|during|earlier|the) )+", "", words)
    words = re.sub(rf"\b(?:{'|'.join(_ALIASES)})\b", lambda alias: _ALIASES[alias[0]], words)
    return " ".join(str(_NUMBERS.index(word) + 1) if word in _NUMBERS else word for word in words.split())


def _without_zone(words: str, now: datetime) -> tuple[str, datetime]:
    """Also gives `now` in the zone that the words name, as in "9am PT tomorrow" or "9am (Asia/Tokyo)"."""
    for word in words.split(" ")[1:]:
        if zone := typed_zone(word.strip("()"), now):
            return words.replace(f" {word} time", "").replace(f" {word}", ""), now.astimezone(zone)
    return words.removesuffix(" my time"), now


def _instant(when: datetime) -> Span:
    return Span(moment_of(when), moment_of(when))


def _read(words: str, now: datetime, forward: bool) -> Span | None:
    if words == "now":
        return _instant(now)
    if re.fullmatch(r"[0-9]{9,10}(?:\.[0-9]{1,6})?", words):
        return Span(micros(words), micros(words))
    if re.fullmatch(r"[1-9]|1[0-2]", words):
        raise SeveralReadings(f"{words}am", f"{words}pm", f"{words}h", f"{words}d")
    if re.match(r"[0-9]{4}-[0-9]{2}-[0-9]{2}[t ][0-9]{2}:[0-9]{2}(?![ ]?[ap]\.?m)", words):
        when = datetime.fromisoformat(words.upper())
        return _instant(when if when.tzinfo else when.replace(tzinfo=now.tzinfo))
    if (elapsed := _duration(words, forward)) is not None:
        # In UTC, so that 4h is four real hours across a clock change.
        return _instant(now.astimezone(UTC) + elapsed)
    if forward and words.startswith("end of "):  # Read forwards, a stretch runs to its end anyway.
        named = re.sub(r"^end of (?:the )?", "", words)
        stretch = _read(f"this {named}" if named in _CALENDAR_UNITS else named, now, forward)
        return stretch if stretch and stretch.start != stretch.end else None
    if clock := re.search(_CLOCK, words):
        return _at_clock(clock, f"{words[: clock.start()]} {words[clock.end() :]}".strip(), now, forward)

    day_words, part = _split_off_part(words)
    if not (days := parse_days(day_words, now.date(), forward=forward)):
        return None
    first, last = (datetime.combine(day, time(), now.tzinfo) for day in days)
    if forward and part == "morning":
        return _at_clock_time(_START_OF_WORK, day_words, now, forward)
    start, end = _DAY_PARTS.get(part, (0, 24))
    return Span(moment_of(first + timedelta(hours=start)), moment_of(last + timedelta(hours=end)))


def _split_off_part(words: str) -> tuple[str, str]:
    day_words, _, part = words.rpartition(" ")
    return (day_words, part) if part in _DAY_PARTS else (words, "")


def _duration(words: str, forward: bool) -> timedelta | None:
    words = re.sub(r"^(?:(last|past) (hour|day)|(past) (week|month|year))$", r"last 1 \2\4", words)
    if not (match := re.fullmatch(_DURATION, words)):
        return None
    amounts = re.findall(_AMOUNT, match["amounts"])
    if not all(unit in _UNITS for _, unit in amounts):
        return None
    elapsed = sum((float(number or 1) * _UNITS[unit] for number, unit in amounts), timedelta())
    if match["ago"] or match["lead"] in ("last", "past"):
        return -elapsed
    if match["lead"] or forward:
        return elapsed
    return -elapsed


def _at_clock(clock: re.Match[str], rest: str, now: datetime, forward: bool) -> Span | None:
    day_words, part = _split_off_part(rest)
    if clock["named"] == "noon":
        return _at_clock_time(time(12), day_words, now, forward)
    if clock["named"] and part in ("evening", "night"):
        day = _read(rest, now, forward)
        return day and Span(day.end, day.end)
    if clock["named"] and day_words:
        raise SeveralReadings(f"{day_words} 00:00", f"{day_words} 23:59")
    if clock["named"]:
        return _at_clock_time(time(), day_words, now, forward)
    at = time(_hour(clock, day_words, part), int(clock["minute"] or 0), int(clock["second"] or 0))
    return _at_clock_time(at, day_words, now, forward)


def _hour(clock: re.Match[str], day_words: str, part: str) -> int:
    """On the 24-hour clock."""
    typed = clock["hour"] or clock["bare_hour"]
    hour = int(typed)
    if clock["half"]:
        hour = _hour_in_half(hour, clock["half"])
    elif part:
        hour = _hour_in_part(hour, part)
    elif _could_be_either_half(clock):
        minutes = f":{clock['minute']}" if clock["minute"] else ""
        raise SeveralReadings(*(f"{day_words} {typed}{minutes}{half}".strip() for half in ("am", "pm")))

    if part == "morning" and hour >= 12:
        raise ValueError(part)
    if part not in ("", "morning") and hour < 12:  # "Tonight at 1am" is on another day than it says.
        raise ValueError(part)
    return hour


def _hour_in_half(hour: int, half: str) -> int:
    if not 1 <= hour <= 12:
        raise ValueError(hour)
    return hour % 12 + (12 if half == "p" else 0)


def _hour_in_part(hour: int, part: str) -> int:
    if part in ("evening", "night") and (hour == 12 or hour < _EARLIEST_EVENING_HOUR):
        raise ValueError(hour)  # It is after midnight, and so on another day than it says.
    if part != "morning" and hour < 12:
        return hour + 12
    return hour


def _could_be_either_half(clock: re.Match[str]) -> bool:
    """As `at 9` and `3:30` could. `9:30` and `03:30` are on the 24-hour clock."""
    typed = clock["hour"] or clock["bare_hour"]
    if typed.startswith("0"):
        return False
    return int(typed) <= (12 if clock["bare_hour"] else _LAST_DOUBTFUL_HOUR)


def _at_clock_time(at: time, day_words: str, now: datetime, forward: bool) -> Span | None:
    days = parse_days(day_words or "today", now.date(), forward=forward)
    if not days or days.first != days.last:
        return None
    when = datetime.combine(days.first, at, now.tzinfo)
    # A bare clock time, or today's weekday, means its nearest occurrence on the wanted side of now.
    step = timedelta()
    if not day_words:
        step = timedelta(days=1)
    elif weekday_of(day_words) is not None:
        step = timedelta(weeks=1)
    if forward and moment_of(when) <= moment_of(now):
        when += step
    elif not forward and moment_of(when) > moment_of(now):
        when -= step
    return _instant(when)
