import datetime
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.utils.datetime import CALENDAR_MAC_1904
from openpyxl.worksheet.hyperlink import Hyperlink

from agy_slack.documents import office
from agy_slack.documents.date_formats import DateFormat

MOMENT = datetime.datetime(2027, 1, 5, 15, 7, 30, 500_000)  # noqa: DTZ001  Excel has no zones.


def saved(book):
    book.save(file := io.BytesIO())
    return file.getvalue()


def book_of(value, code="General"):
    book = openpyxl.Workbook()
    book.active.append(["What", "Value"])
    book.active.append(["it", value])
    book.active["B2"].number_format = code
    return book


def shown(book):
    return office.convert(saved(book)).text.splitlines()[-1].removeprefix("| it | ").removesuffix(" |")


@pytest.mark.parametrize(
    ("value", "code", "expected"),
    [
        (MOMENT, "d mmm yyyy", "5 Jan 2027"),
        (MOMENT, "mmm-yy", "Jan-27"),
        (MOMENT, "dddd, mmmm d, yyyy", "Tuesday, January 5, 2027"),
        (MOMENT, r"[$-409]d\-mmm\-yy;@", "5-Jan-27"),
        (MOMENT, "DD.MM.YYYY HH:MM", "05.01.2027 15:07"),
        (MOMENT, 'yyyy"年"m"月"d"日"', "2027年1月5日"),
        (MOMENT, '"R&D <week> of "d mmm', "R&D <week> of 5 Jan"),
        (MOMENT, "h:mm AM/PM", "3:07 PM"),
        (MOMENT, "mm:ss.0", "07:30.5"),
        (MOMENT, "[Red]ddd m/d", "Tue 1/5"),
        (0.0, "h:mm AM/PM", "12:00 AM"),
        (0.375 - 1e-10, "h:mm", "9:00"),
        (0, "dd/mm/yyyy", "00/01/1900"),
        (0, 'd-mmm-yy;;"n/a"', "n/a"),
        (0, "dd/mm/yyyy;;", ""),
        (MOMENT, "yyyy/m/d(aaa)", "2027/1/5(Tue)"),
        (MOMENT, "[$]d_ mmm_ yyyyThh;@", "5 Jan 2027T15"),
        ("a_x000D_b my_x005F_x0041_col", "General", "ab my_x0041_col"),
        (1.5, "[h]:mm", "36:00"),
        (3.5, 'd "days" h:mm', "3 days 12:00"),
        (0.5, 'd "days" h:mm', "0 days 12:00"),
        (1.5, '0.0 "days"', "1.5 days"),
        (MOMENT, "mm-dd-yy", "2027-01-05"),  # Built-in 14, which follows the reader's locale.
        (MOMENT, "ggge/m/d", "2027/1/5"),
        (MOMENT, '"{moment.__class__} "yyyy', "{moment.__class__} 2027"),
        ("soon", "d mmm", "soon"),
        (9e9, "d mmm", "9000000000"),
    ],
)
def test_a_date_is_as_it_is_shown(value, code, expected):
    assert shown(book_of(value, code)) == expected


@given(st.text('ymdhsgeAM/P[]{}.0"\\_;$-: '), st.floats(0, 2_900_000), st.booleans())
def test_any_code_keeps_the_text_before_it(code, days, is_1904):
    assert DateFormat(f'"{{0}}"{code}', counts_from_1904=is_1904).show(days).startswith("{0}")


def test_dates_may_count_from_1904():
    book = book_of(MOMENT, "d mmm yyyy")
    book.epoch = CALENDAR_MAC_1904
    assert shown(book) == "5 Jan 2027"


@pytest.mark.parametrize(("code", "is_said"), [("dd/mm/yyyy", True), ("mm/dd/yyyy", False), ("d mmm", False)])
def test_a_reader_is_told_when_the_day_comes_first(world, share, code, is_said):
    share("a.xlsx", saved(book_of(MOMENT, code)))
    assert ("have the day first" in world.call("read", file="F1")) == is_said


@pytest.mark.parametrize(
    ("value", "address", "expected"),
    [
        ("Ticket", "https://x.example/?a=1&b=2", "Ticket (https://x.example/?a=1&b=2)"),
        (1234, "https://x.example/1234", "1234 (https://x.example/1234)"),
        ("https://x.example", "https://x.example", "https://x.example"),
    ],
)
def test_a_cell_says_where_it_links_to(value, address, expected):
    book = book_of(value)
    book.active["B2"].hyperlink = address
    assert shown(book) == expected


def test_a_link_keeps_its_fragment():
    book = book_of("Ticket")
    book.active["B2"].hyperlink = Hyperlink("B2", target="https://x.example/", location="/tickets/12")
    assert shown(book) == "Ticket (https://x.example/#/tickets/12)"


@pytest.mark.parametrize(
    ("value", "code", "expected"),
    [(0.256, "0.0%", "25.6%"), (MOMENT, "mm-dd-yy", "2027-01-05"), (True, "General", "TRUE")],
)
def test_a_link_costs_a_number_none_of_its_format(value, code, expected):
    book = book_of(value, code)
    book.active["B2"].hyperlink = "https://x.example"
    assert shown(book) == expected
    assert office.convert(saved(book)).remarks == ("Links on formatted numbers are left out.",)


def test_dates_in_both_orders_are_not_all_called_day_first():
    book = book_of(MOMENT, '"Due "dd/mm/yyyy')
    book.active.append(["other", MOMENT])
    book.active["B3"].number_format = "mm/dd/yyyy"
    assert "some have the day first and some the month" in office.convert(saved(book)).remarks[0]
