"""The checks of `doctor` that concern clients. Those that concern Slack are shared with `slack_doctor`."""

from pathlib import Path

from agy_slack.config.model import Settings
from agy_slack.errors import Problem
from agy_slack.install import command
from agy_slack.install.clients import CLIENTS, Machine
from agy_slack.install.config_file import ConfigFile
from agy_slack.install.entry import server_name, serving_words
from agy_slack.install.proving import Prover
from agy_slack.install.targets import config_files
from agy_slack.models import Check
from agy_slack.wire import Json

_EXTENSION = "Gemini extension"


def client_checks(settings: Settings, machine: Machine, workspace: Path | None, *, slack_works: bool) -> list[Check]:
    name, prover = server_name(settings), Prover(settings, slack_works=slack_works)
    files = [*config_files(CLIENTS, machine, None), *config_files(CLIENTS, machine, workspace or Path.cwd())]
    checks, seen, others, having = [], set(), set[str](), set()
    for file in files:
        if file.path in seen:
            continue
        seen.add(file.path)
        try:
            entries = file.entries()
            others |= set(entries)
            if name in entries:
                having.add(file.client.name)
                trusted = file.user_level or workspace is not None or _is_plainly_ours(entries[name], settings)
                checks += _entry_checks(file, entries[name], prover) if trusted else [_not_started(file, settings)]
        except Problem as problem:
            checks.append(Check(file.client.title, "fail", problem.what, problem.fix))
    if name == server_name(Settings()):
        checks += _extension_checks(machine, shadowed="gemini" in having)
    if not checks:
        instead = f" Installed instead: {', '.join(sorted(others))}." if others else ""
        fix = f"Run `{settings.command('install')}`."
        checks.append(Check("clients", "warn", f"No client has {name}.{instead}", fix))
    return checks


def _entry_checks(file: ConfigFile, entry: Json, prover: Prover) -> list[Check]:
    checks = prover.check(file, entry)
    if file.client.name == "codex" and file.user_level and "mcp_optional_startup_grace_ms" not in file.read():
        what = "Codex may begin a turn without a server that takes over a second to start."
        fix = f"If the tools go missing, put `mcp_optional_startup_grace_ms = 0` at the top of {file.path}."
        checks.append(Check(file.client.title, "warn", what, fix))
    return checks


def _is_plainly_ours(entry: Json, settings: Settings) -> bool:
    """A project's config may come from anyone, so its command is run unasked only if it is this very program."""
    program, *words = command.lasting_command()
    ways_to_serve = [[*words, *serving_words(settings)], [*words, "serve", *settings.selection_flags]]
    harmless = set(entry) <= {"type", "command", "args", "timeout", "tools", "env_vars"}
    return harmless and entry.get("command") == program and entry.get("args") in ways_to_serve


def _not_started(file: ConfigFile, settings: Settings) -> Check:
    what = f"{file.path} has an entry that runs something else, so it was not started."
    fix = f"If you trust this folder, run `{settings.command('doctor', '--workspace', '.')}`."
    return Check(file.client.title, "warn", what, fix)


def _extension_checks(machine: Machine, *, shadowed: bool) -> list[Check]:
    folder = machine.gemini / "extensions" / "agy-slack"
    if not folder.is_dir():
        return []
    if shadowed:
        return [Check(_EXTENSION, "ok", "Its /slack: commands use the server in settings.json, which takes priority.")]
    if not machine.has_program("uvx"):
        fix = "Install uv, or run `agy-slack install --client gemini`, whose entry takes priority."
        return [Check(_EXTENSION, "fail", "It starts the server with uvx, which is not on the PATH.", fix)]
    what = f"Installed in {folder}, with uvx to start it. Gemini keeps its token, so check it with `gemini mcp list`."
    return [Check(_EXTENSION, "ok", what)]
