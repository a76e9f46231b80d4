"""`install` and `uninstall`."""

import sys
from dataclasses import replace
from pathlib import Path

import click

from agy_slack.cli import asking
from agy_slack.cli.checks import show_checks, show_json
from agy_slack.cli.options import demo_option, json_option, profile_option, tools_option
lazy from agy_slack.cli.login import Terminal
lazy from agy_slack.config.model import Settings
lazy from agy_slack.config.settings import selected
lazy from agy_slack.errors import BadInput
lazy from agy_slack.install import installer, targets
lazy from agy_slack.install.add_ons import Place
lazy from agy_slack.install.choices import Flags
lazy from agy_slack.install.clients import CLIENTS, Machine
lazy from agy_slack.install.entry import DEFAULT_URL, server_name
lazy from agy_slack.install.installer import Request
lazy from agy_slack.install.report import Report, passed
lazy from agy_slack.install.targets import found_clients
lazy from agy_slack.present.as_json.shapes import ConfigFile

_client_option = click.option(
    "--client",
    "clients",
    multiple=True,
    metavar="NAME",
    help="antigravity, gemini, vscode, claude, claude-desktop, cursor, codex, copilot, windsurf, "
    "or all for those on this machine. Can be repeated.",
)
_workspace_option = click.option(
    "--workspace",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="Use this project's config, not your user config.",
)
_dry_run_option = click.option("--dry-run", is_flag=True, help="Show the changes as a diff, and make none.")


@click.command(
    epilog="""\b
Examples:
  agy-slack install --client gemini --demo
  agy-slack install --client all --mode readonly --deny '#hr,@ceo'
  agy-slack install --client claude --profile work --tools +batch,+undo
  agy-slack install --client gemini --trust-reads --skill
  agy-slack install --client codex --http"""
)
@_client_option
@_workspace_option
@click.option("--mode", metavar="MODE", help="readonly, confirm (the default) or write.")
@click.option("--allow", multiple=True, metavar="LIST", help="Read and write only these, such as '#eng,@maya'.")
@click.option("--deny", multiple=True, metavar="LIST", help="Never read or write these.")
@click.option("--write-channels", multiple=True, metavar="LIST", help="Write only to these.")
@click.option("--upload-dir", multiple=True, metavar="DIR", help="A folder to allow uploads from. Can be repeated.")
@click.option("--tz", metavar="ZONE", help="Time zone, such as Europe/Berlin. Default: your Slack profile's.")
@tools_option
@click.option(
    "--trust-reads/--no-trust-reads",
    default=None,
    help="Have the client run the tools that only read without asking. Writes still ask.",
)
@click.option("--skill/--no-skill", default=None, help="Add an Agent Skill that teaches reading by terminal commands.")
@click.option(
    "--http",
    "url",
    is_flag=False,
    flag_value="",
    metavar="[URL]",
    help="Connect to `agy-slack serve --http`. Default URL: http://127.0.0.1:8787/mcp.",
)
@demo_option
@profile_option
@_dry_run_option
@json_option
def install(
    clients: tuple[str, ...],
    workspace: Path | None,
    mode: str | None,
    allow: tuple[str, ...],
    deny: tuple[str, ...],
    write_channels: tuple[str, ...],
    upload_dir: tuple[str, ...],
    tz: str | None,
    tools: str | None,
    trust_reads: bool | None,
    skill: bool | None,
    url: str | None,
    demo: bool,
    profile: str | None,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Add the server to an AI client, and prove that it starts.

    The mode, rules, zone, tools and upload folders are saved in your profile. A flag replaces its saved value,
    leaving it out keeps it, and '' clears it.
    """
    settings, machine = selected_workspace(profile, demo), Machine()
    attended = sys.stdin.isatty() and sys.stdout.isatty() and not as_json
    files, skipped = targets.select(clients or _offer(machine, attended), machine, workspace, http=url is not None)
    flags = Flags(mode, {"allow": allow, "deny": deny, "write": write_channels}, tz, upload_dir, tools)
    url = DEFAULT_URL if url == "" else url
    request = installer.Request(settings, files, Place(machine, workspace), flags, url, dry_run, trust_reads, skill)
    if attended and not dry_run and asking.has_terminal():
        request = _offer_add_ons(request)
    report = installer.install(request, Terminal() if attended else None)
    report.checks += skipped
    _finish(report, as_json)


@click.command(
    epilog="""\b
Examples:
  agy-slack uninstall
  agy-slack uninstall --client gemini --demo
  agy-slack uninstall --client claude --workspace . --profile work"""
)
@_client_option
@_workspace_option
@demo_option
@profile_option
@_dry_run_option
@json_option
def uninstall(
    clients: tuple[str, ...], workspace: Path | None, demo: bool, profile: str | None, dry_run: bool, as_json: bool
) -> None:
    """Take the server out of your AI clients.

    Without --client, out of every client that has it. Trusted reads, the skill and the demo's entry go too.
    Your token and settings stay.
    """
    if clients and clients != (targets.ALL,):
        files, _ = targets.select(clients, Machine(), workspace)
    else:
        files = targets.config_files(CLIENTS, Machine(), workspace)
    place = Place(Machine(), workspace)
    _finish(installer.uninstall(selected_workspace(profile, demo), files, place, dry_run=dry_run), as_json)


def selected_workspace(profile: str | None, demo: bool) -> Settings:
    if demo and profile is not None:
        raise click.UsageError("The demo has no profile. Use --demo or --profile, not both.")
    return selected(profile=profile, demo=demo)


def _offer(machine: Machine, attended: bool) -> list[str]:
    found = ", ".join(found_clients(machine))
    summary = f"Found on this machine: {found}." if found else "Found no client on this machine."
    if not attended:
        fix = (
            "Name one with --client, or use --client all."
            if found
            else f"Name one with --client: {', '.join(CLIENTS)}."
        )
        raise BadInput(summary, fix)
    click.echo(summary if found else f"{summary} The choices are {', '.join(CLIENTS)}.")
    return [click.prompt("Install into", default="all" if found else None)]


def _offer_add_ons(request: Request) -> Request:
    """Asks about each one that no flag has settled, if some client could have it and does not."""
    server, clients = server_name(request.settings), [file.client for file in request.targets]
    trust_files = filter(None, (request.place.trust_file(client, server) for client in clients))
    if request.trust_reads is None and not all(file.is_installed() for file in trust_files):
        about_trust = "Your client can run the tools that only read Slack without asking. Writes would still ask."
        if asking.agrees(lambda screen: about_trust, "Trust reads?"):
            request = replace(request, trust_reads=True)
    skill_files = filter(None, (request.place.skill_file(client, server) for client in clients))
    if request.skill is None and not all(file.is_installed() for file in skill_files):
        about_skill = "An Agent Skill can teach it to read Slack by terminal commands too."
        if asking.agrees(lambda screen: about_skill, "Add the skill?"):
            request = replace(request, skill=True)
    return request


def _finish(report: Report, as_json: bool) -> None:
    if as_json:
        files = [
            ConfigFile(path=f.path, client=f.client, changed=f.changed, backup=f.backup, diff=f.diff)
            for f in report.files
        ]
        show_json(
            report.checks,
            {"server": report.server, "dry_run": report.dry_run, "files": files, "next_steps": report.next_steps},
        )
    else:
        for file in report.files:
            if file.diff:
                click.echo(file.diff + "\n")
        show_checks(report.checks)
        if report.next_steps:
            click.echo("\nNext:\n" + "\n".join(f"  {step}" for step in report.next_steps))
    if not passed(report.checks):
        sys.exit(1)
