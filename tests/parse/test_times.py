from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agy_slack.errors import BadInput
from agy_slack.parse.times import local, moment_of, parse_future, parse_window

BERLIN = ZoneInfo("Europe/Berlin")
NOW = datetime(2027, 1, 6, 15, 30, tzinfo=BERLIN)  # A Wednesday.


def shown(moment):
    return f"{local(moment, BERLIN):%Y-%m-%d %H:%M}"


@pytest.mark.parametrize(
    ("expected", "spellings"),
    [
        ("2027-01-06 00:00", ["today", " Today ", "this morning", "wednesday", "since today", "'today'"]),
        (
            "2027-01-05 00:00",
            ["yesterday", "Jan 5", "5 January", "January 5th, 2027", "2027-01-05", "2027/1/5", "Tue Jan 5"],
        ),
        ("2027-01-04 00:00", ["this week", "monday", "Mon", "last monday"]),
        ("2027-01-01 00:00", ["last friday", "this month"]),
        ("2026-12-30 00:00", ["last wednesday", "Dec 30", "30-Dec-2026"]),
        (
            "2027-01-06 09:00",
            ["9am", "9 AM", "9:00", "9 a.m.", "today at 9am", "2027-01-06T09:00", "2027-01-06 08:00Z"],
        ),
        (
            "2027-01-05 17:00",
            ["5pm", "yesterday 5pm", "5pm yesterday", "Jan 5 17:00", "1799164800", "1799164800.000100"],
        ),
        (
            "2027-01-06 11:30",
            [
                "4h",
                "last 4h",
                "past 4 hours",
                "4 hours ago",
                "240m",
                "four hours ago",
                "10:30 UTC",
                "Wed Jan 6 18:30 (Asia/Shanghai)",
            ],
        ),
        ("2027-01-06 14:00", ["90m", "1h30m", "1.5h"]),
        ("2026-12-30 15:30", ["7d", "1w", "a week ago", "past week"]),
        ("2027-01-04 15:30", ["2 days ago"]),
        ("2027-01-06 00:00", ["earlier today", "earlier this morning", "midnight", "last night at midnight"]),
        ("2027-01-05 18:00", ["9am PT", "9am PST", "9 AM pacific time", "9am PDT yesterday", "noon ET", "17:00 UTC+0"]),
        ("2027-01-06 09:00", ["9am CET", "13:30 UTC+5:30", "3am gmt-5", "5pm JST", "at 9 this morning", "9am my time"]),
        ("2027-01-05 20:00", ["last night at 8", "yesterday evening 8pm", "8:00 yesterday evening"]),
        ("2027-01-02 00:00", ["over the weekend", "last weekend", "this weekend"]),
        ("2026-12-01 00:00", ["December", "dec", "in December", "last December", "Dec 2026", "2026-12", "last month"]),
        ("2026-10-01 00:00", ["Q4", "q4 2026", "last quarter", "October"]),
        ("2027-01-01 00:00", ["this year", "this quarter", "Q1", "January"]),
        ("2026-12-25 00:00", ["25/12/2026", "12/25/2026", "25.12.2026"]),
        ("2025-03-01 00:00", ["March 2025"]),
        ("2026-05-01 00:00", ["may"]),
    ],
)
def test_since(expected, spellings):
    assert {text: shown(parse_window(text, None, NOW).since) for text in spellings} == dict.fromkeys(
        spellings, expected
    )


@pytest.mark.parametrize(
    ("since", "latest", "end"),
    [
        (None, "yesterday", "2027-01-05 23:59"),
        ("this morning", "this morning", "2027-01-06 11:59"),
        ("9am", "5pm", "2027-01-06 17:00"),
        ("yesterday 9am", "11am", "2027-01-05 11:00"),
        ("monday 2pm UTC", "4pm UTC", "2027-01-04 17:00"),
        ("wednesday 9am", "wednesday 5pm", "2027-01-06 17:00"),
        ("7d", "9am", "2027-01-06 09:00"),
        ("Jan 1", "Jan 31", "2027-01-31 23:59"),
        ("monday", "friday", "2027-01-08 23:59"),
        (None, "December", "2026-12-31 23:59"),
        ("Mar 1 2025", "Mar 5", "2025-03-05 23:59"),
        ("monday 9am PT", "5pm", "2027-01-05 02:00"),
        ("January", "March", "2027-03-31 23:59"),
        (None, "last year", "2026-12-31 23:59"),
        ("over the weekend", "the weekend", "2027-01-03 23:59"),
    ],
)
def test_latest(since, latest, end):
    assert shown(parse_window(since, latest, NOW).latest) == end


@pytest.mark.parametrize(
    "text",
    [
        "2026",
        "an",
        "soon",
        "13pm",
        "Feb 30",
        "Mon Jan 5",
        "13/13/2026",
        "maybe",
        "last night at 1am",
        "last night at 1",
        "last night at 12",
        "9am XT",
    ],
)
def test_doubtful_text_is_refused_with_forms_that_work(text):
    with pytest.raises(BadInput, match="Use a form such as: today"):
        parse_window(text, None, NOW)


@pytest.mark.parametrize(
    ("since", "latest"), [("tomorrow", None), ("today", "yesterday"), ("2h", "4h"), ("Jan 5", "Jan 1")]
)
def test_an_empty_window_is_an_error(since, latest):
    with pytest.raises(BadInput):
        parse_window(since, latest, NOW)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("9am", "2027-01-07 09:00"),
        ("monday 9am", "2027-01-11 09:00"),
        ("wednesday 9am", "2027-01-13 09:00"),
        ("in 30 minutes", "2027-01-06 16:00"),
        ("1h", "2027-01-06 16:30"),
        ("Jan 5 9am", "2028-01-05 09:00"),
        ("friday", "2027-01-09 00:00"),
        ("tomorrow morning", "2027-01-07 09:00"),
        ("wednesday morning", "2027-01-13 09:00"),
        ("tonight at 8pm", "2027-01-06 20:00"),
        ("tonight at midnight", "2027-01-07 00:00"),
        ("tomorrow 03:30", "2027-01-07 03:30"),
        ("tomorrow afternoon at 3:30", "2027-01-07 15:30"),
        ("9am PT", "2027-01-06 18:00"),
        ("Jul 1 9am PST", "2027-07-01 18:00"),
        ("Mar 20 9am ET", "2027-03-20 14:00"),
        ("the weekend", "2027-01-11 00:00"),
    ],
)
def test_forwards(text, expected):
    assert shown(parse_future(text, NOW, whole_day=True)) == expected


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("tomorrow 3:30", "tomorrow 3:30am or tomorrow 3:30pm"),
        ("tomorrow at 9", "tomorrow 9am or tomorrow 9pm"),
        ("friday midnight", "friday 00:00 or friday 23:59"),
        ("03/04/2027", "Mar 4 2027 or Apr 3 2027"),
        ("5", "5am or 5pm or 5h or 5d"),
        ("9am CST", "America/Chicago or Asia/Shanghai"),
    ],
)
def test_what_could_mean_two_things_is_refused_with_its_readings(text, readings):
    with pytest.raises(BadInput, match=f"could mean {readings}. Say which"):
        parse_future(text, NOW, whole_day=True)
    for reading in readings.split(" or "):
        parse_future(f"9am {reading}" if "/" in reading else reading, NOW, whole_day=True)


def test_an_abbreviation_that_is_the_users_own_is_not_ambiguous():
    now = NOW.astimezone(ZoneInfo("Asia/Shanghai"))
    assert local(parse_future("9am CST", now, whole_day=False), now.tzinfo).hour == 9


def test_their_time_is_the_recipients(world):
    assert "Wed Mar 10 18:00 (Europe/Berlin)" in world.call("send", channel="@maya", text="hi", at="9am their time")
    assert "Thu Mar 11 02:00" in world.call("send", channel="@li", text="hi", at="tomorrow morning his time")
    assert "whose time" in world.error("send", channel="#eng", text="hi", at="9am their time")


@pytest.mark.parametrize("text", ["monday", "today 9am", "2h ago"])
def test_a_message_needs_a_clock_time_in_the_future(text):
    with pytest.raises(BadInput):
        parse_future(text, NOW, whole_day=False)


ZONES = ["UTC", "America/New_York", "America/Santiago", "America/Havana", "Australia/Lord_Howe", "Asia/Kathmandu"]
CLOCK_CHANGES = [datetime.fromisoformat(f"2027-{day}T00:00Z") for day in ("03-14", "04-04", "09-05", "10-03", "11-07")]
nows = st.builds(
    lambda change, minutes, zone: (change + timedelta(minutes=minutes)).astimezone(ZoneInfo(zone)),
    st.sampled_from(CLOCK_CHANGES),
    st.integers(-1500, 3500),
    st.sampled_from(ZONES),
)


@given(nows)
def test_days_tile_time_across_zones_and_clock_changes(now):
    today, yesterday = (parse_window(day, day, now) for day in ("today", "yesterday"))
    assert today.holds(moment_of(now))
    assert yesterday.latest + 1 == today.since
    assert local(today.since, now.tzinfo).date() == local(today.latest, now.tzinfo).date() == now.date()
    assert local(today.since - 1, now.tzinfo).date() < now.date() < local(today.latest + 1, now.tzinfo).date()


@given(nows, st.integers(1, 100))
def test_hours_are_real_hours(now, hours):
    assert moment_of(now) - parse_window(f"{hours}h", None, now).since == hours * 3_600_000_000


@given(nows)
def test_a_clock_time_keeps_its_hour(now):
    assert local(parse_future("tomorrow 9am", now, whole_day=False), now.tzinfo).hour == 9


def test_february_29_is_in_the_nearest_leap_year():
    assert shown(parse_window("Feb 29", None, NOW).since) == "2024-02-29 00:00"
    assert shown(parse_future("Feb 29 9am", NOW, whole_day=False)) == "2028-02-29 09:00"


@pytest.mark.parametrize(
    ("typed", "expected"), [("end of tomorrow", "2027-01-08 00:00"), ("the end of the week", "2027-01-11 00:00")]
)
def test_the_end_of_a_stretch(typed, expected):
    assert shown(parse_future(typed, NOW, whole_day=True)) == expected
    with pytest.raises(BadInput, match="no time of day"):
        parse_future(typed, NOW, whole_day=False)
