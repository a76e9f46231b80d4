"""Whatever text our parsers get, they answer or refuse it clearly."""

from contextlib import suppress
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agy_slack.errors import BadInput
from agy_slack.markup.blocks import from_mrkdwn
from agy_slack.markup.body import render_body
from agy_slack.markup.names import Names
from agy_slack.parse import cursors
from agy_slack.parse.links import parse_link
from agy_slack.parse.names import parse_name
from agy_slack.parse.query import parse_query
from agy_slack.parse.times import local, parse_time

NOW = datetime(2027, 1, 6, 15, 30, tzinfo=UTC)
thorough = settings(max_examples=400)


def made_of(pieces, separator=""):
    return st.lists(st.sampled_from(pieces.split(" ")) | st.text(max_size=2), max_size=12).map(separator.join)


TIMES = "last next this at ago in week jan feb 29 0 12 99 9999 999999 0001 h d w am pm : - T Z + . monday noon night"
LINKS = "https:// slack:// x.slack.com channel /archives/ /client/T1/ /files/U1/ "
LINKS += "C1 F1 /p 1700000000123456 ? thread_ts= id= [ ] < > | @ :"
MARKUP = "* ~ _ ` ``` < > | @ # ! U1 C1 here channel !date^ !subteam^ "
MARKUP += "1700000000 ^ &amp; &lt; &#64; \\ \n [ ] ( ) https://a.b word"


@thorough
@given(made_of(TIMES) | made_of(TIMES, " "), st.booleans())
def test_times(text, forward):
    with suppress(BadInput):
        span = parse_time(text, NOW, forward=forward)
        assert local(span.start, UTC) <= local(span.end, UTC)


@thorough
@given(made_of(LINKS))
def test_links_and_names(text):
    with suppress(BadInput):
        link = parse_link(text)
        assert link is None or (link.channel or link.user or link.file).isalnum()
        assert len(parse_name(text).value) <= 3 * len(text)


@thorough
@given(made_of('in: from: -in: " “ < > @ # word', " "))
def test_a_query_keeps_its_quotes_closed(text):
    query = parse_query(text)
    for terms in query.alternatives:
        assert " ".join(term.value for term in (*terms, *query.filters)).count('"') % 2 == 0


@thorough
@given(made_of(MARKUP))
def test_incoming_markup_keeps_its_words(text):
    rendered = from_mrkdwn(text, Names(UTC))
    if "<" not in text:
        assert rendered.count("word") == text.count("word")


KEYS = (
    "type text elements blocks attachments files fields rows style indent url room is_share message_blocks title from"
)
TYPES = (
    "rich_text rich_text_list rich_text_section rich_text_quote text link user date table section image mrkdwn button"
)
shapes = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(TYPES.split()) | made_of(MARKUP),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=4),
    max_leaves=25,
)


@thorough
@given(st.dictionaries(st.sampled_from(["text", "blocks", "attachments", "files", "room"]), shapes))
def test_no_shape_is_blank(message):
    assert render_body(message, Names(UTC)).text.strip()


@given(st.lists(st.integers() | st.text() | st.none()), st.data())
def test_a_cursor_is_read_back_whole_or_refused(state, data):
    cursor = cursors.pack(state)
    assert cursors.unpack(cursor) == state
    at = data.draw(st.integers(0, len(cursor) - 1))
    with suppress(BadInput):
        assert cursors.unpack(cursor[:at] + data.draw(st.text(max_size=2)) + cursor[at + 1 :]) == state


def test_a_cursor_cannot_inflate_without_bound():
    with pytest.raises(BadInput):
        cursors.unpack(cursors.pack(["a" * 5_000_000]))
