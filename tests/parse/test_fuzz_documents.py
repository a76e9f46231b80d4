"""The parsers of files, steps and proxies answer or refuse whatever they get, and none is quadratic."""

import io
import json
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agy_slack.config.network import from_environment
from agy_slack.documents import canvas_html, captions, office, packages
from agy_slack.documents.content import Text
from agy_slack.documents.finding import Finder
from agy_slack.errors import BadInput, Problem
from agy_slack.fake.attachments import workbook
from agy_slack.parse import links
from agy_slack.parse.query import MOST_ALTERNATIVES, parse_query
from agy_slack.parse.times import local, parse_future
from agy_slack.tools.extra.batch import STEPS
from tests.parse.test_fuzz import LINKS, NOW, TIMES, made_of
from tests.support import documents

quick = settings(max_examples=100)
HUGE_NUMBER = "9" * 5000
CUE = "00:01.000 --> 00:02.000\n"


@quick
@given(made_of(f"\n \n\n \r 00:01.000 99: --> <v <v.a > <i> </i> <1:2> &# &#x &amp; ; - {HUGE_NUMBER}", " "))
def test_captions_keep_the_cues_around_any_text(text):
    for between in (text, text.replace(" ", "")):
        transcript = captions.transcript(f"WEBVTT\n\n{CUE}first\n\n{CUE}{between}\n\n{CUE}last")
        assert transcript.startswith("[0:01] first")
        assert transcript.endswith("last")


@quick
@given(made_of(f"<a <img \t href= src= class ' \" > /> </ <!-- --> <! <? <table> <tr> <ol> &# &#x ; {HUGE_NUMBER}"))
def test_a_canvas_keeps_what_comes_before_broken_markup(text):
    assert canvas_html.to_markdown(f"<p>first</p>{text}").startswith("first")


@pytest.mark.parametrize("ending", ["R&D", "a <b", "a <!-- b"])
def test_a_canvas_that_is_cut_short_keeps_its_last_words(ending):
    assert canvas_html.to_markdown(f"<p>{ending}") == ending


def test_a_number_that_is_no_character_stays_as_text():
    text = f"&#{HUGE_NUMBER};"
    assert canvas_html.to_markdown(f"<p title='{text}'>{text}</p>") == text
    assert captions.transcript(CUE + text) == f"[0:01] {text}"


@quick
@given(
    st.sampled_from(["https://x.slack.com", "https://slack-files.com", "slack://file", "[file ", ""]),
    made_of(f"{LINKS} /docs/T1/ /lists/T1/ /canvas/ /T1-F1- /app_redirect ?redir= &channel= record_id= Rec1 % %2F //"),
)
def test_links_to_files_and_messages(start, rest):
    with suppress(BadInput):
        assert (links.parse_file(start + rest) or "F").isalnum()
    with suppress(BadInput):
        assert links.parse_message(start + rest).message is not None
    assert links.parse_list_item(start + rest) in start + rest


@quick
@given(made_of(f'{{ }} [ ] , : "tool" "send" "text" null false 1e999 NaN \n # // \ufeff \\ud800 " {HUGE_NUMBER}'))
def test_any_text_is_steps_or_is_refused(text):
    with suppress(BadInput):
        assert all(isinstance(step["tool"], str) for step in STEPS.read("steps", text))


@quick
@given(st.lists(st.text(), min_size=1, max_size=4), st.sampled_from(["\n", "\r\n", ",\n", "\n# note\n"]))
def test_steps_keep_their_text_and_their_order(texts, separator):
    steps = [{"text": text, "tool": "send"} for text in texts]
    assert list(STEPS.read("steps", separator.join(json.dumps(step, ensure_ascii=False) for step in steps))) == steps


@quick
@given(made_of('OR OR OR ( ( ) ) in:a in:b from:c -d "e" f* decisions the is:thread', " "))
def test_a_query_and_its_looser_forms_stay_within_the_limit(text):
    with suppress(BadInput):
        query = parse_query(text)
        for each in (query, *query.loosened()):
            assert 1 <= len(each.alternatives) <= MOST_ALTERNATIVES
            assert each.filters == query.filters


@quick
@given(made_of(f"{TIMES} tomorrow morning friday end of Q4 PT UTC Europe/Berlin ../ 2027-02-30", " "), st.booleans())
def test_a_due_time_is_in_the_future_or_is_refused(text, whole_day):
    with suppress(BadInput):
        assert local(parse_future(text, NOW, whole_day=whole_day), NOW.tzinfo) > NOW


OFFICE_FILES = [
    documents.docx("words", comments="<comments><comment>note</comment></comments>", header1="<hdr>top</hdr>"),
    documents.pptx("words"),
    documents.odt("words<office:annotation>note</office:annotation>"),
    workbook({"Sheet": [["words", 1]]}),
]
XML = (
    "< > </ /> \" & &#0; <![CDATA[ <!DOCTYPE <row hidden=\"1\" <office:annotation> <?xml\tversion='1.0'\tencoding='x'?>"
)


@quick
@given(st.sampled_from(OFFICE_FILES), made_of(XML), st.data())
def test_an_office_file_with_a_damaged_part(file, junk, data):
    package = zipfile.ZipFile(io.BytesIO(file))
    parts = {name: package.read(name).decode() for name in package.namelist()}
    name = data.draw(st.sampled_from(list(parts)))
    start = data.draw(st.integers(0, len(parts[name])))
    parts[name] = parts[name][:start] + junk + parts[name][start + data.draw(st.integers(0, 30)) :]
    with suppress(Problem):
        assert office.convert(documents.zipped(parts)).layout == "markdown"


@pytest.mark.parametrize("byte", [1, 12, 255])
def test_an_office_file_with_any_one_byte_damaged(byte):
    file = documents.odt("words")
    for at in range(len(file)):
        with suppress(Problem):
            assert office.convert(file[:at] + bytes([byte]) + file[at + 1 :]).layout == "markdown"


@pytest.mark.parametrize("encoding", ["unheard-of", "shift_jis"])
def test_an_office_part_in_an_encoding_that_cannot_be_parsed(encoding):
    with pytest.raises(Problem, match="damaged"):
        office.convert(documents.docx("words", comments=f"<?xml version='1.0' encoding='{encoding}'?><comments/>"))


@quick
@given(
    st.sampled_from(["", "http://"]),
    made_of("me . % \\ @ corp").filter(lambda user: not {*user} & {*":/"}),
    made_of(": @ / # ? %"),
)
def test_a_proxys_password_is_never_saved(scheme, user, password):
    saved = from_environment({"HTTPS_PROXY": f"{scheme}{user}:x{password}secret@proxy:1"}).proxy
    assert "secret" not in saved
    assert saved.endswith("proxy:1")


def part(name):
    def rewritten(xml):
        copy, _ = packages.rewritten(zipfile.ZipFile(io.BytesIO(documents.zipped({name: xml}))))
        return zipfile.ZipFile(io.BytesIO(copy)).read(name).decode()

    return rewritten


def in_a_comment(rewritten):
    """For a part that must be well formed."""
    return lambda xml: rewritten(f"<a><!--{xml}--></a>").removesuffix("--></a>")


def found(markdown):
    finder = Finder(Text("", markdown, "markdown"), "last")
    return finder.lines(finder.matches)[-1].text


REPEATED = {
    "tags": (canvas_html.to_markdown, "", "<a "),
    "quotes": (canvas_html.to_markdown, "", '<a b="'),
    "comments": (canvas_html.to_markdown, "", "<!--"),
    "voices": (captions.transcript, CUE, "<v "),
    "blank cells": (found, "|  |\n| ---\n", "|  "),
    "hidden sheets": (in_a_comment(part("xl/workbook.xml")), "<sheet", ' state="hidden"'),
    "formulas": (part("xl/worksheets/sheet1.xml"), "", 't="str"><f>HYPERLINK("a",'),
    "slides": (part("content.xml"), "", "<draw:page "),
    "rows": (part("xl/worksheets/sheet1.xml"), "", "<row "),
    "superscripts": (part("word/document.xml"), "", '<w:vertAlign w:val="superscript"/>'),
    "annotations": (part("content.xml"), "", "<office:annotation>"),
}


@pytest.mark.parametrize(("parse", "start", "piece"), REPEATED.values(), ids=list(REPEATED))
def test_markup_that_never_closes_is_read_to_its_end(parse, start, piece):
    """At this size a quadratic parser would run for minutes."""
    assert parse(f"{start}{piece * 100_000}last").endswith("last")
