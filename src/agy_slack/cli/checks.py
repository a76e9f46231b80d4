"""Printing checks, for people and for scripts."""

from collections.abc import Iterable

import click

from agy_slack.text import clean
lazy from agy_slack.models import Check
lazy from agy_slack.present.as_json.output import checks_content, dumps
lazy from agy_slack.present.as_json.shapes import Content

_COLOURS = {"ok": "green", "warn": "yellow", "fail": "red"}


def show_checks(checks: Iterable[Check]) -> None:
    for check in checks:
        status = click.style(f"{check.status:<4}", fg=_COLOURS[check.status], bold=True)
        lines = clean(check.detail + (f"\nFix: {check.fix}" if check.fix else "")).replace("\n", "\n      ")
        click.echo(f"{status}  {click.style(clean(check.name), bold=True)}: {lines}")


def show_json(checks: Iterable[Check], more: Content | None = None) -> None:
    click.echo(dumps({**checks_content(checks), **(more or {})}))
