"""Makes a workbook's cells say what Excel shows: hidden ones too, dates in their own format, and where links go."""

import re
import zipfile
from collections.abc import Iterator
from functools import partial
from html import escape
from xml.etree import ElementTree

from agy_slack.documents import date_formats
from agy_slack.documents.date_formats import DateFormat
from agy_slack.documents.parts import Rewrite, parsed, targets, unpacked

_SHEETS = r"xl/worksheets/[^/]+\.xml"
_LAST_DAY = 2_950_000  # Near the year 9999.
_FORMULA = rb"(?:<f\b[^<>]*/>|<f\b[^<>]*>[^<]*</f>)?"


def rewrites(package: zipfile.ZipFile) -> Iterator[Rewrite]:
    yield Rewrite(
        r"xl/workbook\.xml",
        rb'(<(?:\w+:)?sheet\b(?=[^<>]*>)[^<>]*?) state="(?:hidden|veryHidden)"([^<>]*>)',
        _made_visible,
    )
    yield Rewrite(
        _SHEETS,
        rb'(<(?:\w+:)?(?:row|col)\b[^<>]*?) hidden="(?:1|true)"',
        rb"\1",
        "Rows or columns that the workbook hides are included.",
    )
    yield Rewrite(_SHEETS, rb'(t="str"><f>HYPERLINK\("([^"<]+)" ?,[^<]*</f><v>[^<]+)', rb"\1 (\2)")
    yield Rewrite(
        _SHEETS,
        rb'<c (r="\w+")(?: s="\d+")?(?: t="n")?><f>([^<]+)</f>(?:<v ?/>|<v></v>)?</c>',
        rb'<c \1 t="str"><v>=\2</v></c>',
        "A formula that was saved with no value is shown as typed.",
    )
    yield from _dates(package)
    yield from _links(package)


def _made_visible(sheet: re.Match[bytes]) -> bytes:
    return re.sub(rb'( name="[^"]*)', rb"\1 (hidden)", sheet[1] + sheet[2])


def _text_cell(place: bytes, text: str) -> bytes:
    return b'<c %b t="str"><v>%b</v></c>' % (place, escape(text).encode())


def _dates(package: zipfile.ZipFile) -> Iterator[Rewrite]:
    """anydoc writes every date as ISO does, which turns `Jan 2027` into a day."""
    formats = _date_formats(package)
    for has_day_first, remark in ((False, ""), (True, "Dates such as 05/01 have the day first.")):
        if styles := [style for style, each in formats.items() if each.has_day_first == has_day_first]:
            attributes = rb'(?:(?P<place>r="\w+") )?s="(?P<style>%b)"(?: t="n")?' % b"|".join(styles)
            cell = rb"<c %b>%b<v>(?P<days>\d+(?:\.\d+)?(?:[Ee]-\d+)?)</v></c>" % (attributes, _FORMULA)
            yield Rewrite(_SHEETS, cell, partial(_as_shown, formats), remark)


def _date_formats(package: zipfile.ZipFile) -> dict[bytes, DateFormat]:
    """By the number of the style that has each."""
    properties = parsed(package, "xl/workbook.xml").find("{*}workbookPr")
    is_1904 = properties is not None and properties.get("date1904") in ("1", "true")
    styles = parsed(package, "xl/styles.xml")
    own = {each.get("numFmtId", ""): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/{*}numFmt")}
    codes = date_formats.BUILT_IN | own
    by_id = {id: DateFormat(code, counts_from_1904=is_1904) for id, code in codes.items()}
    used = (by_id.get(style.get("numFmtId", "")) for style in styles.iterfind("{*}cellXfs/{*}xf"))
    return {b"%d" % number: each for number, each in enumerate(used) if each and each.is_date}


def _as_shown(formats: dict[bytes, DateFormat], cell: re.Match[bytes]) -> bytes:
    days = float(cell["days"])
    if days > _LAST_DAY:
        return cell[0]
    return _text_cell(cell["place"] or b"", formats[cell["style"]].show(days))


def _links(package: zipfile.ZipFile) -> Iterator[Rewrite]:
    linked = {sheet: _addresses(package, sheet) for sheet in package.namelist() if re.fullmatch(_SHEETS, sheet)}
    if not any(linked.values()):
        return
    strings = [_words(string) for string in parsed(package, "xl/sharedStrings.xml")]
    cell = rb'<c r="(?P<place>\w+)"[^<>/]*>(?:[^<]|<(?!/?c\b))*+</c>'
    for sheet, addresses in linked.items():
        if addresses:
            yield Rewrite(re.escape(sheet), cell, partial(_with_address, addresses, strings))


def _addresses(package: zipfile.ZipFile, sheet: str) -> dict[bytes, str]:
    """By cell. A link over a range goes to its first cell."""
    outside = targets(package, sheet)
    if not outside:
        return {}
    links = re.findall(rb'<hyperlink\b(?=[^<>]* ref="(\w+))(?=[^<>]* r:id="(\w+))', unpacked(package, sheet))
    return {cell: outside.get(link.decode(), "") for cell, link in links}


def _with_address(addresses: dict[bytes, str], strings: list[str], found: re.Match[bytes]) -> bytes:
    address = addresses.get(found["place"])
    if not address:
        return found[0]
    cell = ElementTree.fromstring(found[0])
    value = cell.findtext("v") or _words(cell)
    text = strings[int(value)] if cell.get("t") == "s" else value
    is_its_own_address = address.removeprefix("mailto:") == text
    return _text_cell(b'r="%b"' % found["place"], text if is_its_own_address else f"{text} ({address})")


def _words(string: ElementTree.Element) -> str:
    """Without the reading aids (`rPh`) that Japanese text carries."""
    paths = ("{*}t", "{*}r/{*}t", "{*}is/{*}t", "{*}is/{*}r/{*}t")
    return "".join(run.text or "" for path in paths for run in string.iterfind(path))
