"""Everyday times, read against an injected clock and zone. What could mean two things is refused."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import NamedTuple
from zoneinfo import ZoneInfo, available_timezones

from agy_slack.errors import BadInput
from agy_slack.models import micros
from agy_slack.text import quoted

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_UNITS = {
    name: timedelta(**{unit: 1})
    for unit, names in {
        "seconds": "s sec secs second seconds",
        "minutes": "m min mins minute minutes",
        "hours": "h hr hrs hour hours",
        "days": "d day days",
        "weeks": "w wk wks week weeks",
    }.items()
    for name in names.split()
} | dict.fromkeys(("mo", "month", "months"), timedelta(days=30))
_NEAR_DAYS = {"today": 0, "this": 0, "yesterday": -1, "tomorrow": 1}
_DAY_PARTS = {"morning": (0, 12), "afternoon": (12, 18), "evening": (18, 24), "night": (18, 24)}
_ALIASES = {"tonight": "today evening", "last night": "yesterday evening", "end of day": "today", "eod": "today"}
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"[0-9]{1,2}(?:st|nd|rd|th)?"
_NAMED_DATE = re.compile(rf"(?:([a-z]+) )?({_MONTH} {_DAY}|{_DAY}[ -](?:of )?{_MONTH})(?:[ -]([0-9]{{4}}))?")
_NUMERIC_DATE = re.compile(r"([0-9]{4})[-/.]([0-9]{1,2})[-/.]([0-9]{1,2})")
_CLOCK = re.compile(
    r"(?:^| )(?:at )?(?:(noon|midnight)|([0-9]{1,2})(?:[:.]([0-9]{2}))? ?([ap])\.?m\.?"
    r"|([0-9]{1,2}):([0-9]{2})(?::([0-9]{2}))?)(?: (?:on )?|$)"
)
_AMOUNT = r"(?:([0-9]{1,6}(?:\.[0-9]+)?) ?|an? )([a-z]+) ?"
_DURATION = re.compile(rf"(?:(?P<lead>last|past|in|for|next) )?(?P<amounts>(?:{_AMOUNT})+?)(?P<ago> ago)?")
_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_ZONE = re.compile(r" \(?((?:[a-z]+/)+[\w+-]+|utc|gmt)\)? *$", re.IGNORECASE)
_HALF_A_YEAR = 183 * 86_400_000_000
_PAST_FORMS = "today, yesterday, this morning, this week, monday, last friday, 9am, 4h, 7d, 2 days ago, Jan 5"
_FUTURE_FORMS = "9am, tomorrow 9am, monday 14:30, 30m, 4h, Jan 5 9am, 9am Asia/Tokyo"


@dataclass(frozen=True)
class Span:
    """A named stretch of time, in microseconds. An instant starts where it ends."""

    start: int
    end: int


class Window(NamedTuple):
    """Both bounds are inclusive. None leaves that side open."""

    since: int | None = None
    latest: int | None = None

    def holds(self, moment: int) -> bool:
        return (self.since or 0) <= moment and (self.latest is None or moment <= self.latest)


def moment_of(when: datetime) -> int:
    return (when - datetime(1970, 1, 1, tzinfo=UTC)) // timedelta(microseconds=1)


def local(moment: int, zone: tzinfo | None) -> datetime:
    return datetime.fromtimestamp(moment // 1_000_000, zone)


def parse_window(since: str | None, latest: str | None, now: datetime) -> Window:
    start = parse_time(since, now).start if since else None
    end = None
    if latest:
        span = parse_time(latest, now)
        if since and start is not None:
            span = _following(start, since, latest, span, now)
        end = span.end if span.end == span.start else span.end - 1
    if since and start is not None:
        if start > moment_of(now) + 60_000_000:
            raise BadInput(f"since {quoted(since)} is in the future: it is {now:%a %b %d %H:%M}.", "Give a past time.")
        if end is not None and end < start:
            first, last = (f"{local(moment, now.tzinfo):%a %b %d %Y %H:%M}" for moment in (start, end))
            raise BadInput(f"since ({first}) is after latest ({last}).", "Correct one of them.")
    return Window(start, end)


def _following(start: int, since: str, latest: str, span: Span, now: datetime) -> Span:
    """In "monday 2pm to 4pm" and "Mar 1 to Mar 31", the end is the first such time after the start."""
    day = _CLOCK.sub(" ", _words(_ZONE.sub("", latest))).strip()
    same_day = not day and _duration(_words(since), forward=False) is None
    recurs = not day or _weekday(day) is not None or _NAMED_DATE.fullmatch(day)
    if same_day or (recurs and span.end <= start):
        later = parse_time(latest, local(start, now.tzinfo), forward=True)
        if later.end - start < _HALF_A_YEAR:
            return later
    return span


def parse_future(text: str, now: datetime, *, whole_day: bool) -> int:
    """`whole_day` lets a bare day run to its end, as a status does. A message needs a clock time."""
    span = parse_time(text, now, forward=True)
    if span.start != span.end and not whole_day:
        raise BadInput(f"{quoted(text)} has no time of day.", f"Use a form such as: {_FUTURE_FORMS}.")
    if span.end <= moment_of(now):
        raise BadInput(f"{quoted(text)} has passed: it is {now:%a %b %d %H:%M}.", "Give a later time.")
    return span.end


def _words(text: str) -> str:
    words = " ".join(text.lower().replace(",", " ").strip().strip("\"'").split())
    words = re.sub(r"^(?:(?:since|from|until|till|on|the) )+", "", words)
    return " ".join(str(_NUMBERS.index(word) + 1) if word in _NUMBERS else word for word in words.split())


def parse_time(text: str, now: datetime, *, forward: bool = False) -> Span:
    words = _words(text)
    if named := _ZONE.search(text):  # "monday 9am Asia/Shanghai"
        zones = {name.lower(): name for name in available_timezones()}
        if zone := zones.get(named[1].lower()):
            words, now = _words(text[: named.start()]), now.astimezone(ZoneInfo(zone))
    try:
        span = _read(_ALIASES.get(words, words), now, forward) if len(words) <= 60 else None
    except (ValueError, OverflowError):
        span = None
    if span is None or not 0 <= span.start <= span.end < 10**16:
        raise BadInput(
            f"{quoted(text)} is ambiguous, or not a time.",
            f"Use a form such as: {_FUTURE_FORMS if forward else _PAST_FORMS}, 2027-01-05, 2027-01-05T09:00, or a ts.",
        )
    return span


def _instant(when: datetime) -> Span:
    return Span(moment_of(when), moment_of(when))


def _read(words: str, now: datetime, forward: bool) -> Span | None:
    if words == "now":
        return _instant(now)
    if re.fullmatch(r"[0-9]{9,10}(?:\.[0-9]{1,6})?", words):
        return Span(micros(words), micros(words))
    if re.match(r"[0-9]{4}-[0-9]{2}-[0-9]{2}[t ][0-9]{2}:[0-9]{2}(?![ ]?[ap]\.?m)", words):
        when = datetime.fromisoformat(words.upper())
        return _instant(when if when.tzinfo else when.replace(tzinfo=now.tzinfo))
    if (elapsed := _duration(words, forward)) is not None:
        # In UTC, so that 4h is four real hours across a clock change.
        return _instant(now.astimezone(UTC) + elapsed)
    if clock := _CLOCK.search(words):
        return _at_clock(clock, f"{words[: clock.start()]} {words[clock.end() :]}".strip(), now, forward)
    day_words, _, part = words.rpartition(" ")
    hours = _DAY_PARTS.get(part)
    if not (days := _days(day_words if hours else words, now, forward)):
        return None
    first, last = (datetime.combine(day, time(), now.tzinfo) for day in days)
    start, end = hours or (0, 24)
    return Span(moment_of(first + timedelta(hours=start)), moment_of(last + timedelta(hours=end)))


def _duration(words: str, forward: bool) -> timedelta | None:
    match = _DURATION.fullmatch(re.sub(r"^(?:(last|past) (hour|day)|(past) (week|month))$", r"last 1 \2\4", words))
    if not match:
        return None
    amounts = re.findall(_AMOUNT, match["amounts"])
    if not all(unit in _UNITS for _, unit in amounts):
        return None
    elapsed = sum((float(number or 1) * _UNITS[unit] for number, unit in amounts), timedelta())
    backward = match["ago"] or match["lead"] in ("last", "past") or not (forward or match["lead"])
    return -elapsed if backward else elapsed


def _at_clock(clock: re.Match[str], day_words: str, now: datetime, forward: bool) -> Span | None:
    named, hour12, minute12, half, hour, minute, second = clock.groups()
    if named:
        at = time(12 if named == "noon" else 0)
    elif not half:
        at = time(int(hour), int(minute), int(second or 0))
    elif 1 <= int(hour12) <= 12:
        at = time(int(hour12) % 12 + (12 if half == "p" else 0), int(minute12 or 0))
    else:
        return None
    days = _days(day_words or "today", now, forward)
    if not days or days[0] != days[1]:
        return None
    when = datetime.combine(days[0], at, now.tzinfo)
    # A bare clock time, or today's weekday, means its nearest occurrence on the wanted side of now.
    step = timedelta(days=7 if _weekday(day_words) is not None else 0 if day_words else 1)
    if forward and moment_of(when) <= moment_of(now):
        when += step
    elif not forward and moment_of(when) > moment_of(now):
        when -= step
    return _instant(when)


def _weekday(word: str) -> int | None:
    return next((index for index, name in enumerate(_WEEKDAYS) if len(word) >= 3 and name.startswith(word)), None)


def _days(words: str, now: datetime, forward: bool) -> tuple[date, date] | None:
    """The first and last day that the words name."""
    today = now.date()
    lead, _, noun = words.rpartition(" ")
    shift = {"last": -1, "this": 0, "next": 1}.get(lead)
    if noun == "week" and shift is not None:
        monday = today + timedelta(days=7 * shift - today.weekday())
        return monday, monday + timedelta(days=6)
    if noun == "month" and shift is not None:
        year, month = divmod(today.year * 12 + today.month - 1 + shift, 12)
        first = date(year, month + 1, 1)
        return first, (first + timedelta(days=31)).replace(day=1) - timedelta(days=1)
    day: date | None
    if words in _NEAR_DAYS:
        day = today + timedelta(days=_NEAR_DAYS[words])
    elif (weekday := _weekday(noun)) is not None and (shift is not None or not lead):
        ahead, behind = (weekday - today.weekday()) % 7, (today.weekday() - weekday) % 7
        offsets = {"last": -(behind or 7), "next": ahead or 7}
        day = today + timedelta(days=offsets.get(lead, ahead if forward else -behind))
    elif numeric := _NUMERIC_DATE.fullmatch(words):
        day = date(int(numeric[1]), int(numeric[2]), int(numeric[3]))
    else:
        day = _named_date(words, today, forward)
    return (day, day) if day else None


def _named_date(words: str, today: date, forward: bool) -> date | None:
    if not (match := _NAMED_DATE.fullmatch(words)):
        return None
    import dateparser

    weekday, month_and_day, year = match.groups()
    # dateparser guesses, so it is given a whole date only, in a leap year, and the year is chosen here.
    parsed = dateparser.parse(f"{month_and_day} 2000", languages=["en"], settings={"STRICT_PARSING": True})
    if parsed is None:
        return None
    if year is None:
        ahead = (parsed.month, parsed.day) > (today.month, today.day)
        behind = (parsed.month, parsed.day) < (today.month, today.day)
        year = today.year + (behind if forward else -ahead)
    day = parsed.date().replace(year=int(year))
    return day if weekday is None or _weekday(weekday) == day.weekday() else None
