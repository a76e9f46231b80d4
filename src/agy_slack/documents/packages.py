"""What anydoc would silently lose from a zipped document: its parts are rewritten first, and its margins read apart."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree import ElementTree

from agy_slack.documents import slides
from agy_slack.documents.content import Unreadable
from agy_slack.documents.parts import Rewrite, unpacked
from agy_slack.documents.workbooks import Workbook

TOO_LARGE = "It is too large or too deeply nested once unpacked. A sheet may have about 600,000 cells."
_LARGEST_UNPACKED = 300_000_000
_PICTURE = re.compile(r"(?:\w+/(?:media|charts)|Pictures|ObjectReplacements)/[^/]+")


_TEXT_REWRITES = (
    # Ten to the sixth would read as 106.
    Rewrite(r"word/.*\.xml", rb'(<w:vertAlign w:val="superscript"/>(?:<[^<>]*/>){0,40}</w:rPr><w:t\b[^<>]*>)', rb"\1^"),
    # A comment would be spliced into its sentence.
    Rewrite(r"content\.xml", rb"(?s)<office:annotation[ >](?:(?!<office:annotation[ >]).)*?</office:annotation>", b""),
)


class _Margin(NamedTuple):
    title: str
    parts: str
    elements: tuple[str, ...]


# A text document's page style. A sheet's and a slide's have only placeholders.
_OWN_PAGE = ".//{*}master-page[@{urn:oasis:names:tc:opendocument:xmlns:style:1.0}name='Standard']/"
_MARGINS = (
    _Margin("Headers and footers", r"word/(?:header|footer)\d*\.xml", (".",)),
    _Margin("Headers and footers", r"styles\.xml", (_OWN_PAGE + "{*}header", _OWN_PAGE + "{*}footer")),
    _Margin("Text boxes", r"xl/drawings/drawing\d*\.xml", (".//{*}txBody",)),
    _Margin("Comments", r"word/comments\.xml|(?:xl|ppt)/comments[\w/]*\.xml", (".//{*}comment", "{*}cm")),
    _Margin("Comments", r"content\.xml", (".//{*}annotation",)),
)


def rewritten(package: zipfile.ZipFile) -> tuple[bytes, tuple[str, ...]]:
    """Also gives what a reader should be told."""
    parts = [part for part in package.infolist() if not _PICTURE.fullmatch(part.filename) or "chart" in part.filename]
    if sum(part.file_size for part in parts) > _LARGEST_UNPACKED:
        raise Unreadable(TOO_LARGE)
    remarks = ["Its pictures are not shown."] if any(map(_PICTURE.fullmatch, package.namelist())) else []
    if any(part.filename.startswith("Object ") for part in parts):
        remarks.append("Its charts and embedded objects are not shown.")
    workbook = Workbook(package)
    rewrites = [*_TEXT_REWRITES, *_raised_spans(package), *workbook.rewrites(), *slides.rewrites(package)]
    by_names = [(re.compile(rewrite.parts), rewrite) for rewrite in rewrites]
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as copy:
        for part in parts:
            xml = unpacked(package, part.filename)
            for rewrite in (each for names, each in by_names if names.fullmatch(part.filename)):
                xml, times = re.subn(rewrite.pattern, rewrite.replacement, xml)
                if times and rewrite.remark:
                    remarks.append(rewrite.remark)
            copy.writestr(part.filename, xml)
    return packed.getvalue(), tuple(dict.fromkeys([*remarks, *workbook.remarks()]))


def _raised_spans(package: zipfile.ZipFile) -> Iterator[Rewrite]:
    """OpenDocument's superscripts, which are told by their style."""
    content = unpacked(package, "content.xml") if "content.xml" in package.NameToInfo else b""
    raised = rb'<style:style style:name="(\w+)"[^<>]*><style:text-properties [^<>]*?text-position="(?:super|[1-9])'
    if styles := re.findall(raised, content):
        yield Rewrite(r"content\.xml", rb'<text:span text:style-name="(?:%b)">' % b"|".join(styles), rb"\g<0>^")


def margins(package: zipfile.ZipFile) -> str:
    """As Markdown. A review's comments may be all that it decided."""
    sections = []
    for margin in _MARGINS:
        if lines := list(dict.fromkeys(filter(None, map(_note, _elements(package, margin))))):
            sections.append("\n".join([f"\n## {margin.title}", *lines]))
    return "\n".join(sections)


def _elements(package: zipfile.ZipFile, margin: _Margin) -> Iterator[ElementTree.Element]:
    for name in package.namelist():
        if re.fullmatch(margin.parts, name):
            xml = unpacked(package, name)
            if name != "content.xml" or b"<office:annotation" in xml:  # That part is the whole document.
                part = ElementTree.fromstring(xml)
                yield from (element for path in margin.elements for element in part.findall(path))


def _note(note: ElementTree.Element) -> str:
    paragraphs = note.findall(".//{*}p") or [note]
    words = " ".join(" ".join("".join(paragraph.itertext()) for paragraph in paragraphs).split())
    if not words:
        return ""
    named = (value for name, value in note.items() if name == "ref" or name.endswith("}author"))
    author_or_cell = next(named, note.findtext("{*}creator"))
    return f"- {author_or_cell}: {words}" if author_or_cell else f"- {words}"
