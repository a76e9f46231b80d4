"""Which messages an answer shows. The peer prints each one's ts, and agy-slack a reference."""

import re
import sqlite3
from contextlib import closing
from pathlib import Path

from agy_slack.models import as_ts

_TS = re.compile(r"\b\d{10}\.\d{6}\b")
# A parent that is quoted only as context for its reply does not count.
_HEADER = re.compile(r"^(?! )[^\n:]*\d\d:\d\d [^\n:]*? ([a-z]{7,})(?! \[earlier parent)(?::| \[)", re.MULTILINE)


def stamps_in(text: str, home: Path) -> list[str]:
    state = next(home.glob(".config/*/state/*.sqlite"), None)
    if state is None:
        return [found[0] for line in text.splitlines() if (found := _TS.search(line))]
    with closing(sqlite3.connect(state)) as db:
        words = _HEADER.findall(text)
        return [as_ts(at) for word in words for (at,) in db.execute("SELECT at FROM refs WHERE word = ?", [word])]
