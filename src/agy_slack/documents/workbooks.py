"""Makes a workbook's cells say what Excel shows: hidden ones too, dates in their own format, and where links go."""

import re
import zipfile
from collections.abc import Iterator
from functools import cached_property, partial
from html import escape, unescape
from xml.etree import ElementTree

from agy_slack.documents import date_formats
from agy_slack.documents.date_formats import DateFormat
from agy_slack.documents.parts import Rewrite, parsed, targets, unpacked

_SHEETS = r"xl/worksheets/[^/]+\.xml"
_FORMULA = rb"(?:<f\b[^<>]*/>|<f\b[^<>]*>[^<]*</f>)?"
_ANY_CELL = rb'<c r="(?P<place>\w+)"[^<>/]*>(?:[^<]|<(?!/?c\b))*+</c>'
_PLAIN_FORMATS = ("0", "49")  # General, and text.
_DATE_ORDERS = {
    "d": "Dates such as 05/01 have the day first.",
    "dm": "Of the dates such as 05/01, some have the day first and some the month.",
}


def _made_visible(sheet: re.Match[bytes]) -> bytes:
    return re.sub(rb'( name="[^"]*)', rb"\1 (hidden)", sheet[1] + sheet[2])


_FOR_EVERY_WORKBOOK = (
    Rewrite(
        r"xl/workbook\.xml",
        rb'(<(?:\w+:)?sheet\b(?=[^<>]*>)[^<>]*?) state="(?:hidden|veryHidden)"([^<>]*>)',
        _made_visible,
    ),
    Rewrite(
        _SHEETS,
        rb'(<(?:\w+:)?(?:row|col)\b[^<>]*?) hidden="(?:1|true)"',
        rb"\1",
        "Rows or columns that the workbook hides are included.",
    ),
    Rewrite(_SHEETS, rb'(t="str"><f>HYPERLINK\("([^"<]+)" ?,[^<]*</f><v>[^<]+)', rb"\1 (\2)"),
    Rewrite(
        _SHEETS,
        rb'<c (r="\w+")(?: s="\d+")?(?: t="n")?><f\b[^<>/]*>([^<]+)</f>(?:<v ?/>|<v></v>)?</c>',
        rb'<c \1 t="str"><v>=\2</v></c>',
        "A formula that was saved with no value is shown as typed.",
    ),
)


class Workbook:
    def __init__(self, package: zipfile.ZipFile) -> None:
        self._package = package
        self._styles = parsed(package, "xl/styles.xml")
        self._format_ids = [style.get("numFmtId", "0") for style in self._styles.iterfind("{*}cellXfs/{*}xf")]
        """By the number of a cell's style."""
        self._date_orders: set[str] = set()
        self._has_dropped_a_link = False

    def rewrites(self) -> Iterator[Rewrite]:
        yield from _FOR_EVERY_WORKBOOK
        yield from self._dates()
        for sheet in self._package.namelist():
            if re.fullmatch(_SHEETS, sheet) and (addresses := self._addresses(sheet)):
                yield Rewrite(re.escape(sheet), _ANY_CELL, partial(self._with_address, addresses))

    def remarks(self) -> Iterator[str]:
        """On what its rewrites have met."""
        if order := _DATE_ORDERS.get("".join(sorted(self._date_orders))):
            yield order
        if self._has_dropped_a_link:
            yield "Links on formatted numbers are left out."

    def _dates(self) -> Iterator[Rewrite]:
        """anydoc writes every date as ISO does, which turns `Jan 2027` into a day."""
        if formats := self._date_formats():
            attributes = rb'(?:(?P<place>r="\w+") )?s="(?P<style>%b)"(?: t="n")?' % b"|".join(formats)
            cell = rb"<c %b>%b<v>(?P<days>\d+(?:\.\d+)?(?:[Ee]-\d+)?)</v></c>" % (attributes, _FORMULA)
            yield Rewrite(_SHEETS, cell, partial(self._as_shown, formats))

    def _date_formats(self) -> dict[bytes, DateFormat]:
        properties = parsed(self._package, "xl/workbook.xml").find("{*}workbookPr")
        is_1904 = properties is not None and properties.get("date1904") in ("1", "true")
        listed = self._styles.iterfind("{*}numFmts/{*}numFmt")
        codes = date_formats.BUILT_IN | {each.get("numFmtId", ""): each.get("formatCode", "") for each in listed}
        by_id = {format_id: DateFormat(code, counts_from_1904=is_1904) for format_id, code in codes.items()}
        by_style = enumerate(map(by_id.get, self._format_ids))
        return {b"%d" % style: each for style, each in by_style if each and each.is_date}

    def _as_shown(self, formats: dict[bytes, DateFormat], cell: re.Match[bytes]) -> bytes:
        date_format = formats[cell["style"]]
        try:
            shown = date_format.show(float(cell["days"]))
        except OverflowError:  # It is past the year 9999.
            return cell[0]
        self._date_orders.add(date_format.starts_with)
        return _text_cell(cell["place"] or b"", shown)

    def _addresses(self, sheet: str) -> dict[bytes, str]:
        """By cell. A link over a range goes to its first cell."""
        outside, addresses = targets(self._package, sheet), {}
        for tag in re.findall(rb"<hyperlink [^<>]*>", unpacked(self._package, sheet) if outside else b""):
            link = {name: unescape(value) for name, value in re.findall(r' ([\w:]+)="([^"]*)"', tag.decode())}
            if address := outside.get(link.get("r:id", "")):
                fragment = f"#{link['location']}" if link.get("location") else ""
                addresses[link.get("ref", "").partition(":")[0].encode()] = address + fragment
        return addresses

    @cached_property
    def _strings(self) -> list[str]:
        part = next((name for name in self._package.namelist() if name.lower() == "xl/sharedstrings.xml"), "")
        return [_words(string) for string in parsed(self._package, part)]

    def _with_address(self, addresses: dict[bytes, str], found: re.Match[bytes]) -> bytes:
        address = addresses.get(found["place"])
        if not address:
            return found[0]
        text = self._text_of(ElementTree.fromstring(found[0]))
        if text is None:
            self._has_dropped_a_link = True
            return found[0]
        is_its_own_address = address.removeprefix("mailto:") == text
        return _text_cell(b'r="%b"' % found["place"], text if is_its_own_address else f"{text} ({address})")

    def _text_of(self, cell: ElementTree.Element) -> str | None:
        """None where only anydoc knows how it is shown."""
        kind, value = cell.get("t", "n"), cell.findtext("v") or _words(cell)
        if kind == "s":
            return self._strings[int(value)] if int(value) < len(self._strings) else None
        style = int(cell.get("s", "0"))
        is_plain_number = kind == "n" and all(each in _PLAIN_FORMATS for each in self._format_ids[style : style + 1])
        return value if is_plain_number or kind in ("str", "inlineStr") else None


def unescaped(markdown: str) -> str:
    """Excel stores a carriage return as `_x000D_`, and a name that looks like that behind `_x005F_`."""
    return re.sub(r"_x00(?:[01][0-9A-F]|(5F))_", lambda code: "_" if code[1] else "", markdown)


def _text_cell(place: bytes, text: str) -> bytes:
    return b'<c %b t="str"><v>%b</v></c>' % (place, escape(text).encode())


def _words(string: ElementTree.Element) -> str:
    """Without the reading aids (`rPh`) that Japanese text carries."""
    paths = ("{*}t", "{*}r/{*}t", "{*}is/{*}t", "{*}is/{*}r/{*}t")
    return "".join(run.text or "" for path in paths for run in string.iterfind(path))
