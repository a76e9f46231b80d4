"""Printing checks, for people and for scripts."""

import json
from collections.abc import Iterable
from typing import TYPE_CHECKING

import click

from agy_slack.text import clean

if TYPE_CHECKING:
    from agy_slack.models import Check

_COLOURS = {"ok": "green", "warn": "yellow", "fail": "red"}

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON, and ask nothing.")


def show_checks(checks: Iterable["Check"]) -> None:
    for check in checks:
        status = click.style(f"{check.status:<4}", fg=_COLOURS[check.status], bold=True)
        lines = clean(check.detail + (f"\nFix: {check.fix}" if check.fix else "")).replace("\n", "\n      ")
        click.echo(f"{status}  {click.style(clean(check.name), bold=True)}: {lines}")


def show_json(ok: bool, fields: dict[str, object]) -> None:
    click.echo(json.dumps({"ok": ok, **fields}, indent=2))
