"""Figures, their targets, and the tables that hold them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from benchmarks import machine

Unit = Literal["s", "ms", "MB", "tokens", "characters", ""]

_PAGE = machine.CHECKOUT / "docs" / "performance.md"


@dataclass(frozen=True)
class Target:
    text: str
    ratio: float | None = None
    """The most that our figure may be, as a multiple of the other."""
    most: float = float("inf")
    least: float = 0

    def met(self, ours: float, other: float | None) -> bool | None:
        """None when it depends on a figure that was not measured."""
        if self.ratio is None:
            return self.least <= ours <= self.most
        return None if other is None else ours <= other * self.ratio


@dataclass(frozen=True)
class Figure:
    label: str
    unit: Unit
    ours: float
    other: float | None = None
    target: Target | None = None

    def cells(self, *, compared: bool) -> list[str]:
        other = "" if self.other is None else amount(self.other, self.unit)
        ratio = f"{self.ours / self.other:.3g}" if self.other else ""
        met = self.target and self.target.met(self.ours, self.other)
        verdict = [self.target.text if self.target else "", {True: "yes", False: "**no**", None: ""}[met]]
        return [self.label, amount(self.ours, self.unit), *([other, ratio] if compared else []), *verdict]


def amount(value: float, unit: Unit) -> str:
    decimals = 2 if unit in ("s", "ms") and value < 10 else 0
    return f"{value:,.{decimals}f} {unit}".rstrip()


def figure_table(figures: Iterable[Figure], ours: str, other: str | None = None) -> str:
    header = ["Job", ours, *([other, "Ratio"] if other else []), "Target", "Met"]
    return table(header, [figure.cells(compared=bool(other)) for figure in figures])


def two_fakes_table(figures: Sequence[Figure]) -> str:
    """The target is for the usual fake."""
    rows = [figure.cells(compared=False) for figure in figures]
    harsh = ["" if figure.other is None else amount(figure.other, figure.unit) for figure in figures]
    return table(
        ["Job", "Usual fake", "Target", "Met", "Harsh fake"], [[*a, b] for a, b in zip(rows, harsh, strict=True)]
    )


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Markdown, padded so that it also reads well in a terminal."""
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    rule = ["-" * width for width in widths]
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths, strict=True))} |" for row in (header, rule, *rows))


def publish(marker: str, text: str) -> None:
    """Replaces what the page has between `<!-- marker -->` and `<!-- /marker -->`."""
    pattern = re.compile(rf"(?<=<!-- {marker} -->\n).*?(?=<!-- /{marker} -->)", re.DOTALL)
    page, replaced = pattern.subn(lambda _: f"\n{text}\n\n", _PAGE.read_text(encoding="utf-8"))
    if replaced != 1:
        raise LookupError(f"{_PAGE} needs exactly one pair of {marker} markers.")
    _PAGE.write_text(page, encoding="utf-8")
