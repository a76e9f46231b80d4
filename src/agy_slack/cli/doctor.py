"""`doctor`."""

import sys
from pathlib import Path
lazy import asyncio
lazy from functools import partial

import click

from agy_slack.cli.checks import show_checks, show_json
from agy_slack.cli.options import demo_option, json_option, profile_option
lazy from agy_slack.cli.output import plain_limits
lazy from agy_slack.cli.probing import probe_report
lazy from agy_slack.config.settings import load_settings, selected
lazy from agy_slack.install.clients import Machine
lazy from agy_slack.install.health import client_checks
lazy from agy_slack.install.report import passed
lazy from agy_slack.models import Check
lazy from agy_slack.present.wording.probe import every_verdict
lazy from agy_slack.records.listings import Diagnosis
lazy from agy_slack.session.session import Session


@click.command(
    epilog="""\b
Examples:
  agy-slack doctor
  agy-slack doctor --profile work --json
  agy-slack doctor --probe
  agy-slack doctor --demo"""
)
@click.option(
    "--workspace",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="Also start the entries in this project's configs, whatever they run.",
)
@click.option(
    "--probe",
    is_flag=True,
    help="Instead, test Slack's search and read markers on your own history. It only reads, and prints no content.",
)
@demo_option
@profile_option
@json_option
def doctor(workspace: Path | None, probe: bool, demo: bool, profile: str | None, as_json: bool) -> None:
    """Check everything between your AI clients and Slack.

    Covers the token, its scopes, search, the mode and the rules, and starts each client's entry.
    Every failure comes with its fix, and makes the exit code 1.
    """
    if probe and workspace:
        raise click.UsageError("--probe starts no client, so it takes no --workspace.")
    checks = _probe(demo, profile, as_json) if probe else _check_everything(workspace, demo, profile, as_json)
    if as_json:
        show_json(checks)

    if not passed(checks):
        sys.exit(1)


def _probe(demo: bool, profile: str | None, as_json: bool) -> list[Check]:
    checks = every_verdict(probe_report(load_settings(profile=profile, demo=demo)))
    if not as_json:
        show_checks(checks)
    return checks


def _check_everything(workspace: Path | None, demo: bool, profile: str | None, as_json: bool) -> list[Check]:
    async def slack_checks() -> list[Check]:
        async with Session(partial(load_settings, profile=profile, demo=demo), has_every_tool=True) as session:
            diagnosis = await session.call("slack_doctor", {}, plain_limits())
        assert isinstance(diagnosis, Diagnosis)
        return list(diagnosis.checks)

    checks = asyncio.run(slack_checks())
    if not as_json:
        show_checks(checks)
    of_clients = client_checks(selected(profile=profile, demo=demo), Machine(), workspace, slack_works=passed(checks))
    if not as_json:
        show_checks(of_clients)
    return checks + of_clients
