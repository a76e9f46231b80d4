"""Bars of text. What came from bots is drawn lighter."""

from collections.abc import Iterator

from rich.text import Text

from agy_slack.present.outline import Bar
from agy_slack.present.screen.text import QUIET, safe

_LONGEST_LABEL, _LONGEST_BAR = 24, 50


def chart(bars: list[Bar], width: int) -> Iterator[Text]:
    labels = [safe(bar.label) for bar in bars]
    label_width = min(max(label.cell_len for label in labels), _LONGEST_LABEL)
    largest = max(bar.amount for bar in bars)
    number_width = len(f"{largest:,}")
    scale = min(max(width - label_width - number_width - 2, 1), _LONGEST_BAR) / largest
    for label, bar in zip(labels, bars, strict=True):
        label.truncate(label_width, overflow="ellipsis")
        label.align("right", label_width)
        length, from_bots = max(1, round(bar.amount * scale)), round(bar.from_bots * scale)
        number = f" {bar.amount:>{number_width},} "
        yield Text.assemble(label, number, ("█" * (length - from_bots), "blue"), ("░" * from_bots, QUIET))
