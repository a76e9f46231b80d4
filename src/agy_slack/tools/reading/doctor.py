"""Check the token, scopes, search, mode and rules."""

from datetime import UTC, datetime

from agy_slack import budget
from agy_slack.config.model import MODE_MEANINGS, Settings
from agy_slack.errors import BadConfig, Problem, Unavailable
from agy_slack.models import Check, Identity
from agy_slack.records.listings import Diagnosis
from agy_slack.text import count
from agy_slack.tools.catalog import served
from agy_slack.tools.context import Context
from agy_slack.tools.spec import tool

_USER_ONLY_SCOPES = {"search:read", "users.profile:write", "channels:write", "dnd:write", "todos:read", "todos:write"}


def _report_failure(problem: Problem, settings: Settings | None) -> Diagnosis:
    if isinstance(problem, BadConfig):
        subject = "settings"
    elif isinstance(problem, Unavailable):
        subject = "slack"
    else:
        subject = "token"
    failure = Check(subject, "fail", problem.what, problem.fix)
    return Diagnosis(now=datetime.now(UTC), checks=(failure, *(_settings_checks(settings) if settings else ())))


@tool("Check token, scopes, search, mode and rules, with fixes.", report_failure=_report_failure)
async def doctor(context: Context) -> Diagnosis:
    workspace = context.workspace
    health, now = workspace.health, workspace.now()
    token = await health.token()
    probes = await budget.together(health.search(), health.history(), health.unmatched_rules())
    checks = (
        token,
        *other_teams(workspace.me),
        _scopes_check(workspace.me, workspace.settings),
        *(check for probe in probes for check in probe),
        *health.state(try_writing=True),
        Check("zone", "ok", f"{now:%a %b} {now.day} {now:%H:%M} ({now.tzinfo})"),
        *_settings_checks(workspace.settings),
    )
    return Diagnosis(now=now, checks=checks)


def _settings_checks(settings: Settings) -> list[Check]:
    checks = [Check("mode", "ok", f"{settings.mode}: {MODE_MEANINGS[settings.mode]} (from {settings.mode_source})")]
    for rules in settings.rules:
        entries = ", ".join(entry.name for entry in rules.entries)
        checks.append(Check("rules", "ok", f"{rules.kind} {entries} (from {rules.source})"))
    if not settings.rules:
        checks.append(Check("rules", "ok", "none: every conversation that the token can see"))
    checks += [Check("tools", "ok", f"{choice} (from {choice.source})") for choice in settings.tools]
    for folder in settings.upload_dirs:
        if folder.is_dir():
            checks.append(Check("uploads", "ok", f"from {folder}"))
        else:
            checks.append(Check("uploads", "warn", f"{folder} is not a folder.", "Create it, or change --upload-dir."))
    return checks


def _scopes_check(me: Identity, settings: Settings) -> Check:
    if me.scopes is None:
        return Check("scopes", "warn", "Slack did not list the token's scopes.", "A tool names any that it lacks.")
    not_needed = (me.scopes | _USER_ONLY_SCOPES) if me.is_bot else me.scopes
    missing: dict[str, list[str]] = {}
    cannot_read = False
    for each in (entry.load() for entry in served(settings.tools)):
        for scope in each.scopes(readonly=settings.mode == "readonly"):
            if scope not in not_needed:
                missing.setdefault(scope, []).append(each.name)
                cannot_read |= scope in each.read_scopes
    if not missing:
        return Check("scopes", "ok", "all that the tools need")

    detail = "Missing: " + "; ".join(f"{scope} ({', '.join(tools)})" for scope, tools in missing.items()) + "."
    fix = (
        "At https://api.slack.com/apps open your app, add them under OAuth & Permissions as User Token Scopes, "
        "reinstall the app, and run "
        f"`{settings.command('login')}`."
    )
    if cannot_read:
        return Check("scopes", "fail", detail, fix)
    if any(scope.endswith(":write") for scope in missing):
        fix += " For a read-only token, use --mode readonly."
    return Check("scopes", "warn", detail, fix)


def other_teams(me: Identity) -> list[Check]:
    if not me.other_teams:
        return []
    what = f"Only {me.team} is listed and searched. The token spans {count(me.other_teams, 'more workspace')}."
    return [Check("workspace", "warn", what, "Give each a profile: `agy-slack login --profile NAME --team NAME`.")]
