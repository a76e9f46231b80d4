"""Text in any encoding, and gzip."""

import gzip
import io
import zlib

import chardet

from agy_slack.documents.content import BROKEN, FILE_LIMIT, UNKNOWN_KIND, UNPACKS_TOO_LARGE, Text, Unreadable

_UTF_8 = ("ascii", "utf-8", "utf-8-sig")


def decoded(data: bytes) -> Text:
    # A build log's colours and progress bars are no sign of a binary file.
    uncoloured = data.replace(b"\x1b[", b"  ").replace(b"\b", b" ")
    era = chardet.EncodingEra.MODERN_WEB
    encoding = chardet.detect(uncoloured, encoding_era=era, max_bytes=len(data) + 1, prefer_superset=True)["encoding"]
    if encoding is None:
        raise Unreadable(UNKNOWN_KIND)
    text = data.decode(encoding, errors="replace")
    kind = "text" if text.isascii() or encoding.lower() in _UTF_8 else f"text in {encoding}"
    lacks = ("Some bytes are not text, and show as \ufffd.",) if "\ufffd" in text else ()
    return Text(kind, text, lacks=lacks)


def gunzipped(data: bytes) -> bytes:
    try:
        with gzip.open(io.BytesIO(data)) as file:
            inflated = file.read(FILE_LIMIT + 1)
    except OSError, EOFError, zlib.error:
        raise Unreadable(BROKEN) from None
    if len(inflated) > FILE_LIMIT:
        raise Unreadable(UNPACKS_TOO_LARGE)
    return inflated
