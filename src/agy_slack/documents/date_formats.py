"""Excel's codes for showing a date or a time, such as `d mmm yyyy`."""

import re
from datetime import UTC, datetime, timedelta

# 14 and 22 are missing because they follow each reader's own locale.
BUILT_IN = {
    "15": "d-mmm-yy",
    "16": "d-mmm",
    "17": "mmm-yy",
    "18": "h:mm AM/PM",
    "19": "h:mm:ss AM/PM",
    "20": "h:mm",
    "21": "h:mm:ss",
    "45": "mm:ss",
    "46": "[h]:mm:ss",
    "47": "mm:ss.0",
    # East Asian ones, which differ by country.
    **dict.fromkeys(("27", "28", "29", "30", "31", "36", "50", "51", "52", "53", "54", "57", "58"), "yyyy-mm-dd"),
    **dict.fromkeys(("32", "33"), "h:mm:ss"),
    **dict.fromkeys(("34", "35", "55", "56"), "yyyy-mm-dd h:mm"),
}
_PIECE = re.compile(
    r"""(?xsi) "(?P<text>[^"]*)" | \\(?P<letter>.) | (?P<space>_.) | (?P<filling>\*.) | ;(?P<next_sections>.*)
    | (?P<field>\[(?:h+|m+|s+)\] | y+ | g*e+ | bb+ | m+ | d+ | aaaa? | h+ | s+ | am/pm | a/p | \.0{1,3})
    | (?P<colour_or_locale>\[[a-z]+\d*\] | \[\$[\w,-]*\]) | (?P<sign>t | [^a-z0#?@%\[])"""
)

# Each field's place in a template for `str.format`. An `n` is our name for the `m` that means minutes.
_PLACES = {
    r"yy?": "{moment:%y}",
    r"y+|g*e+|bb+": "{moment.year}",  # A Japanese or Buddhist year becomes the common one.
    r"m": "{moment.month}",
    r"mm": "{moment.month:02}",
    r"mmm|mmmmm": "{moment:%b}",
    r"m+": "{moment:%B}",
    r"d": "{day}",
    r"dd": "{day:02}",
    r"ddd|aaa": "{moment:%a}",
    r"d+|aaaa": "{moment:%A}",
    r"h": "{hour}",
    r"h+": "{hour:02}",
    r"n": "{moment.minute}",
    r"nn": "{moment.minute:02}",
    r"s": "{moment.second}",
    r"s+": "{moment.second:02}",
    r"\.0": ".{fraction:.1}",
    r"\.00": ".{fraction:.2}",
    r"\.000": ".{fraction:.3}",
    r"am/pm|a/p": "{moment:%p}",
    r"\[h\]": "{hours}",
    r"\[h+\]": "{hours:02}",
    r"\[m\]": "{minutes}",
    r"\[m+\]": "{minutes:02}",
    r"\[s+\]": "{seconds}",
}


class DateFormat:
    def __init__(self, code: str, *, counts_from_1904: bool) -> None:
        pieces = list(_PIECE.finditer(code))
        fields = _with_minutes_apart([piece["field"].lower() for piece in pieces if piece["field"]])
        is_understood = "".join(piece[0] for piece in pieces) == code
        self.is_date = is_understood and any(not field.startswith(".") for field in fields)
        self.starts_with = _first_of_day_and_month(fields)
        """`d` or `m`, where both are in digits and no year before them tells which is which."""
        self._next_sections = pieces[-1]["next_sections"] if pieces else None
        self._counts_from_1904 = counts_from_1904
        self._has_twelve_hours = any("/" in field for field in fields)
        self._decimals = max((field.count("0") for field in fields), default=0)
        places = map(_place, fields)
        self._template = "".join(next(places) if piece["field"] else _literal(piece) for piece in pieces)

    def show(self, days: float) -> str:
        if days == 0 and self._for_zero:
            return self._for_zero.show(0)
        seconds = round(days * 86_400, self._decimals)
        is_day_zero = seconds < 86_400 and not self._counts_from_1904  # Excel calls it 0 January.
        moment = self._epoch(days) + timedelta(days=is_day_zero, seconds=seconds)
        shown = self._template.format(
            moment=moment,
            day=0 if is_day_zero else moment.day,
            hour=(moment.hour - 1) % 12 + 1 if self._has_twelve_hours else moment.hour,
            fraction=f"{moment.microsecond:06}",
            hours=int(seconds // 3600),
            minutes=int(seconds // 60),
            seconds=int(seconds),
        )
        return shown.strip()

    @property
    def _for_zero(self) -> DateFormat | None:
        """A code's sections are for positive numbers, negative ones and zero."""
        last_pieces = list(_PIECE.finditer(self._next_sections or ""))[-1:]
        code = last_pieces[0]["next_sections"] if last_pieces else None
        if code is None or code.startswith("@"):
            return None
        first_section = "".join(piece[0] for piece in _PIECE.finditer(code) if piece["next_sections"] is None)
        return DateFormat(first_section, counts_from_1904=self._counts_from_1904)

    def _epoch(self, days: float) -> datetime:
        if self._counts_from_1904:
            return datetime(1904, 1, 1, tzinfo=UTC)
        # Excel's day 60 is 29 February 1900, which never was.
        return datetime(1899, 12, 31 if days < 60 else 30, tzinfo=UTC)


def _with_minutes_apart(fields: list[str]) -> list[str]:
    """An `m` after hours or before seconds means minutes, not the month."""
    apart = []
    for before, field, after in zip(["", *fields], fields, [*fields[1:], ""], strict=False):
        is_minutes = field in ("m", "mm") and ("h" in before or "s" in after)
        apart.append(field.replace("m", "n") if is_minutes else field)
    return apart


def _first_of_day_and_month(fields: list[str]) -> str:
    in_digits = "".join(field[0] for field in fields if re.fullmatch("dd?|mm?|y+", field))
    return in_digits[0] if in_digits.startswith(("dm", "md")) else ""


def _place(field: str) -> str:
    return next(place for pattern, place in _PLACES.items() if re.fullmatch(pattern, field))


def _literal(piece: re.Match[str]) -> str:
    text = piece["text"] or piece["letter"] or piece["sign"] or (" " if piece["space"] else "")
    return text.replace("{", "{{").replace("}", "}}")
