"""`install` and `uninstall`, from start to finish. They print nothing."""

import os
import stat
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Protocol

from agy_slack.config import credentials, files, network, values, vault
from agy_slack.config.model import Settings
from agy_slack.config.paths import profile_path
from agy_slack.config.profile import RULE_KEYS, Choices, as_table, profile_text, read_profile
from agy_slack.config.settings import ELICIT_VARIABLE
from agy_slack.errors import BadInput, Problem
from agy_slack.install import command, signin
from agy_slack.install.add_ons import AddOns, Place
from agy_slack.install.changes import Change, one_at_a_time
from agy_slack.install.choices import Flags, choose
from agy_slack.install.clients import CLIENTS
from agy_slack.install.config_file import ConfigFile
from agy_slack.install.entry import (
    DEFAULT_URL,
    DEMO_SERVER,
    Http,
    Launch,
    Stdio,
    server_name,
    serving_words,
    settings_in,
)
from agy_slack.install.proving import Prover
from agy_slack.install.report import FileReport, Report
from agy_slack.install.skill import skill_text
from agy_slack.install.targets import with_related_files
from agy_slack.models import Check


class Person(Protocol):
    """Whoever is at the terminal."""

    def log_in(self, settings: Settings) -> None: ...

    def may_replace(self, stored: str, offered: str) -> bool: ...


@dataclass(frozen=True)
class Request:
    settings: Settings
    targets: list[ConfigFile]
    place: Place
    flags: Flags = field(default_factory=Flags)
    url: str | None = None
    dry_run: bool = False
    trust_reads: bool | None = None
    """True adds it, False removes it, and None leaves it as it is. So with `skill`."""
    skill: bool | None = None

    def gives_skill(self, file: ConfigFile) -> bool:
        """One that is there already is written again, since the command's path may have changed."""
        if self.skill is None:
            return self.place.has_skill(file.client, server_name(self.settings))
        return self.skill


def install(request: Request, person: Person | None) -> Report:
    settings, report = request.settings, Report(server_name(request.settings), request.dry_run)
    # Everything that can be refused is, before anything is written.
    program = command.lasting_command()
    launch = _launch(request, program, key="unmade")
    skill = skill_text(settings, program) if any(map(request.gives_skill, request.targets)) else None
    with_skill = skill is not None or _is_skill_elsewhere(request)
    profile_change = None if settings.demo else _plan_profile(request, report, with_skill=with_skill)
    offered = None if settings.demo else credentials.environment_credential(os.environ)
    targets = [file for file in request.targets if _can_take(file, launch, report)]
    if not targets:
        return report

    if command.is_throwaway():
        source = "the same source" if request.dry_run else command.install_lasting_copy()
        done = "Would install" if request.dry_run else "Installed"
        detail = f"uvx's copy is temporary. {done} a lasting one from {source} with `uv tool install`."
        report.checks.append(Check("command", "ok", detail))
    if profile_change:
        _save_profile(profile_change, report)
    if offered and request.dry_run:
        what = f"Would check {offered.source} and store it, unless another account's token is stored."
        report.checks.append(Check("token", "ok", what))
    slack_works = settings.demo or request.dry_run or _sign_in(settings, person, report)
    if request.url and not settings.demo:
        with one_at_a_time(request.dry_run):
            key = (credentials.find_http_key if request.dry_run else credentials.ensure_http_key)(settings)
        launch = _launch(request, program, key or "unmade")

    written = [file for file in targets if _edit(file, lambda file: file.plan_install(report.server, launch), report)]
    for file in written:
        _settle_add_ons(request, file, skill, report)
    if not request.dry_run and written:
        _prove(written, settings, program, slack_works, report)
    return report


def uninstall(settings: Settings, targets: list[ConfigFile], place: Place, *, dry_run: bool) -> Report:
    report = Report(server_name(settings), dry_run)
    add_ons = AddOns(place, report)
    targets = with_related_files(targets, place.machine, place.workspace)
    for file in targets:
        if _may_hold_ours(file):
            _edit(file, lambda file: file.plan_uninstall(report.server), report, removing=True)
        for server in dict.fromkeys((report.server, DEMO_SERVER)):
            add_ons.distrust_reads(file.client, server)
            add_ons.remove_skill(file.client, server, leaving=targets)
    if not report.checks:
        report.checks.append(Check("clients", "ok", f"{report.server} was not installed there. Nothing changed."))
    elif report.files and not settings.demo and not dry_run:
        report.next_steps.append(f"Settings and any token are kept. `{settings.command('logout')}` removes the token.")
    return report


def _may_hold_ours(file: ConfigFile) -> bool:
    """A fault in a config that we never touched must not fail an uninstall."""
    with suppress(Problem):
        return "agy-slack" in (files.read_text(file.path) or "")
    return True


def _is_skill_elsewhere(request: Request) -> bool:
    others = (client for client in CLIENTS.values() if all(file.client is not client for file in request.targets))
    return any(request.place.has_skill(client, server_name(request.settings)) for client in others)


def _settle_add_ons(request: Request, file: ConfigFile, skill: str | None, report: Report) -> None:
    add_ons, client = AddOns(request.place, report), file.client
    if not request.settings.demo:  # The demo's entry has just gone.
        add_ons.distrust_reads(client, DEMO_SERVER)
        add_ons.remove_skill(client, DEMO_SERVER, leaving=request.targets)

    if request.trust_reads:
        add_ons.trust_reads(client)
    elif request.trust_reads is False:
        add_ons.distrust_reads(client, report.server)

    if skill and request.gives_skill(file):
        add_ons.add_skill(client, skill)
        if names := ", ".join(settings_in(file.entries().get(report.server, {}))):
            what = f"The entry's env sets {names}, which the skill's commands will not see."
            fix = "" if request.settings.demo else "Save those with install's flags."
            report.checks.append(Check(client.title, "warn", what, fix))
    elif request.skill is False:
        add_ons.remove_skill(client, report.server, leaving=request.targets)


def _launch(request: Request, program: tuple[str, ...], key: str) -> Launch:
    settings = request.settings
    variables = request.flags.as_variables() if settings.demo else {}
    if request.url is None:
        if elicit := values.variable(os.environ, ELICIT_VARIABLE):  # It is about one client, not the profile.
            variables[ELICIT_VARIABLE] = "on" if values.parse_switch(elicit, ELICIT_VARIABLE) else "off"
        return Stdio(program[0], (*program[1:], *serving_words(settings)), variables)
    url = values.parse_url(values.tidy(request.url), "--http", example=DEFAULT_URL)
    if variables:
        raise BadInput("The demo has no profile for settings.", f"Set {', '.join(variables)} for `serve` instead.")
    if settings.demo:
        return Http(url)
    if not all(file.user_level for file in request.targets):
        what = "--http needs the bearer key in the config, and a project's config may be shared or committed."
        raise BadInput(what, "Leave out --workspace, or leave out --http.")
    return Http(url, {"Authorization": f"Bearer {key}"})


def _can_take(file: ConfigFile, launch: Launch, report: Report) -> bool:
    try:
        file.plan_install(report.server, launch)
    except Problem as problem:
        report.checks.append(Check(file.client.title, "fail", problem.what, problem.fix))
        return False
    return True


def _plan_profile(request: Request, report: Report, *, with_skill: bool) -> Change | None:
    path = profile_path(request.settings.profile)
    saved = read_profile(path)
    # A model that runs commands can set variables, and those can loosen only a mode that is not saved.
    chosen, notes = choose(_with_a_mode(saved) if with_skill else saved, request.flags, os.environ)
    if with_skill:
        chosen = _with_a_mode(chosen)
    report.checks += notes
    if with_skill and chosen.mode == "write":
        what = "The mode is write, so a model that runs terminal commands can write as you with no preview."
        report.checks.append(Check("settings", "warn", what, "Install with --mode confirm."))
    if as_table(chosen) == as_table(saved):
        return None
    return Change(path, files.read_text(path), profile_text(path, chosen))


def _with_a_mode(choices: Choices) -> Choices:
    return replace(choices, mode=choices.mode or "confirm")


def _save_profile(change: Change, report: Report) -> None:
    if not report.dry_run:
        files.write_atomically(change.path, change.after or "", private=True)
    report.files.append(FileReport(str(change.path), None, True, diff=change.diff() if report.dry_run else None))
    saved = "Would save the settings" if report.dry_run else f"Saved {_summary(read_profile(change.path))}"
    report.checks.append(Check("settings", "ok", f"{saved} in {change.path}."))


def _summary(choices: Choices) -> str:
    parts = {
        "mode": choices.mode,
        **{RULE_KEYS[kind]: ",".join(entry.name for entry in entries) for kind, entries in choices.rules.items()},
        "tz": choices.zone,
        "upload_dirs": ",".join(map(str, choices.upload_dirs or ())),
        "tools": choices.tools,
        "proxy": choices.network.proxy,
        "certificates": choices.network.certificates,
    }
    return ", ".join(f"{key}={value}" for key, value in parts.items() if value) or "the defaults"


def _sign_in(settings: Settings, person: Person | None, report: Report) -> bool:
    """Returns whether the server should now be able to use Slack."""
    network.store_first_password(settings, os.environ)
    may_replace = person.may_replace if person else lambda stored, offered: False
    report.checks += signin.adopt_environment_token(settings, os.environ, may_replace)
    try:
        if person and not credentials.stored_token(settings):
            person.log_in(settings)
        stored = credentials.stored_token(settings)
        if stored:
            signin.verify(settings, stored.credential)
        network.store_password(settings, os.environ)  # Not before: a stale one would replace one that works.
        if stored:
            report.checks += signin.pin_rules(settings, stored.credential)
            return True
    except Problem as problem:
        report.checks.append(Check("slack", "warn", problem.what, problem.fix))
        return False
    report.next_steps.append(f"Sign in to Slack: run `{settings.command('login')}` in a terminal.")
    return False


def _edit(file: ConfigFile, plan: Callable[[ConfigFile], Change], report: Report, *, removing: bool = False) -> bool:
    title, path = file.client.title, str(file.path)
    try:
        with one_at_a_time(report.dry_run):
            change, had = plan(file), file.entries()
            if change and not report.dry_run:
                file.apply(change)
    except Problem as problem:
        report.checks.append(Check(title, "fail", problem.what, problem.fix))
        return False
    if removing and not change:
        return True
    edited = change.reported(file.client.name, dry_run=report.dry_run)
    report.files.append(edited)

    if removing:
        names = " and ".join(name for name in had if name in (report.server, DEMO_SERVER))
        detail = f"{'Would remove' if report.dry_run else 'Removed'} {names} from {path}."
    elif change:
        instead = f", in place of {DEMO_SERVER}" if DEMO_SERVER in had and report.server != DEMO_SERVER else ""
        detail = f"{'Would write' if report.dry_run else 'Wrote'} {report.server} to {path}{instead}."
    else:
        detail = f"{report.server} is already in {path}."
    report.checks.append(Check(title, "ok", detail + edited.backup_note))
    return True


def _prove(
    written: list[ConfigFile], settings: Settings, program: tuple[str, ...], slack_works: bool, report: Report
) -> None:
    def attempt() -> tuple[Prover, list[Check]]:
        prover = Prover(settings, slack_works=slack_works, installed_command=program)
        return prover, [check for file in written for check in prover.check(file, entries[file.path])]

    entries = {file.path: file.entries().get(report.server, {}) for file in written}
    prover, checks = attempt()
    if prover.keyring_is_out_of_reach() and (moved := _move_token_to_file(settings)):
        report.checks.append(
            Check("token", "ok", f"The server cannot reach {vault.KEYRING}, so it is kept in {moved}.")
        )
        prover, checks = attempt()
    report.checks += checks

    for file in written:
        holds_key = "Authorization" in entries[file.path].get(file.client.headers_key, ())
        if holds_key and os.name == "posix" and file.path.stat().st_mode & (stat.S_IRGRP | stat.S_IROTH):
            what = f"{file.path} now holds the bearer key, and other users of this machine may read it."
            report.checks.append(Check(file.client.title, "warn", what, "Make it private with `chmod 600`."))
    if prover.needs_serving:
        own_key = not settings.demo and values.variable(os.environ, credentials.KEY_VARIABLE)
        how = f", with the same {credentials.KEY_VARIABLE}" if own_key else ""
        report.next_steps.append(f"Start the server and keep it running{how}: `{prover.needs_serving}`.")
    report.next_steps += [f"{file.client.title}: {file.client.next_step}" for file in written]


def _move_token_to_file(settings: Settings) -> str | None:
    network.store_password(settings, os.environ, use_keyring=False)
    with suppress(vault.SecretUnavailable):
        if stored := credentials.stored_token(settings):
            return credentials.store_token(settings, stored, use_keyring=False)
    return None
