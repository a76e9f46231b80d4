"""Word, Excel, PowerPoint and OpenDocument files as Markdown. It runs in the sandbox."""

import io
import re
import zipfile
import zlib
from xml.etree import ElementTree

import anydoc

from agy_slack.documents import packages, slides, workbooks
from agy_slack.documents.content import BROKEN, LOCKED, UNKNOWN_KIND, Text, Unreadable

_KINDS = {"xlsx": "workbook", "ods": "workbook", "ppt": "slides", "pptx": "slides", "odp": "slides"}
# Nothing parses the text again, and a backslash in `__init__.py` would hide it from `find`. A table's `\|` stays.
_CODE_OR_ESCAPE = re.compile(r"(?ms)(^```.*?^```)|\\([!-/:-@\[-`{}~])")
# The built-in ones are for a wrong offset, compression method, flag or encoding.
_DAMAGED_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError)
_DAMAGED_XML = (ElementTree.ParseError, LookupError, ValueError)


def convert(data: bytes) -> Text:
    is_zip = data.startswith(b"PK")
    if not is_zip and "EncryptedPackage".encode("utf-16-le") in data:
        raise Unreadable(LOCKED)
    try:
        margins = ""
        remarks: tuple[str, ...] = ("In this old format, comments and hidden parts are left out.",)
        if is_zip:
            if anydoc.format_from_bytes(data) is None and zipfile.is_zipfile(io.BytesIO(data)):
                raise Unreadable(UNKNOWN_KIND)
            package = zipfile.ZipFile(io.BytesIO(data))
            data, remarks = packages.rewritten(package)
            margins = packages.margins(package)
        # Never with `ocr="hosted"`, which uploads the file.
        markdown = anydoc.to_markdown_bytes(data)
    except anydoc.EncryptedError:
        raise Unreadable(LOCKED) from None
    except anydoc.ResourceLimitError:
        raise Unreadable(packages.TOO_LARGE) from None
    except anydoc.UnsupportedError:
        raise Unreadable(UNKNOWN_KIND) from None
    except (anydoc.ConvertError, *_DAMAGED_ZIP, *_DAMAGED_XML):
        raise Unreadable(BROKEN) from None
    kind = _KINDS.get(anydoc.format_from_bytes(data) or "", "document")
    markdown = _CODE_OR_ESCAPE.sub(r"\1\2", markdown)
    if kind == "slides":
        markdown = slides.with_titles_joined(markdown)
    elif kind == "workbook":
        markdown = workbooks.unescaped(markdown)
    return Text(kind, markdown + margins, "markdown", remarks=remarks)
