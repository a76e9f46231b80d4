"""Numbers a deck's slides. Without that, one with no title would read as part of the one before."""

import itertools
import posixpath
import re
import zipfile
from collections.abc import Iterator

from agy_slack.documents.parts import Rewrite, parsed, targets

_DECK = "ppt/presentation.xml"
_POWERPOINT_TITLE = (
    b'<sp xmlns="http://schemas.openxmlformats.org/presentationml/2006/main">'
    b'<nvSpPr><nvPr><ph type="title"/></nvPr></nvSpPr><txBody>'
    b'<p xmlns="http://schemas.openxmlformats.org/drawingml/2006/main"><r><t>Slide %d</t></r></p></txBody></sp>'
)
_OPEN_DOCUMENT_TITLE = (
    b'<draw:frame presentation:class="title"><draw:text-box><text:p>Slide %d</text:p></draw:text-box></draw:frame>'
)


def rewrites(package: zipfile.ZipFile) -> Iterator[Rewrite]:
    """Each slide gains a title of ours, before its own."""
    slides = targets(package, _DECK)
    for number, listed in enumerate(parsed(package, _DECK).iterfind("{*}sldIdLst/{*}sldId"), start=1):
        link = next((value for name, value in listed.items() if name.endswith("}id")), "")
        part = posixpath.join("/ppt", slides.get(link, "")).lstrip("/")
        yield Rewrite(re.escape(part), rb"<(?:\w+:)?spTree>", rb"\g<0>" + _POWERPOINT_TITLE % number)
    numbers = itertools.count(1)
    yield Rewrite(
        r"content\.xml", rb"<draw:page [^<>]*(?<!/)>", lambda page: page[0] + _OPEN_DOCUMENT_TITLE % next(numbers)
    )


def with_titles_joined(markdown: str) -> str:
    return re.sub(r"(?m)^(## Slide \d+)\n\n## (?!Slide \d+$)", r"\1: ", markdown)
