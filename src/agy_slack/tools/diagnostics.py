"""`slack_whoami`, and the checks behind `doctor` and `slack_doctor`."""

from contextlib import suppress

from agy_slack import budget
from agy_slack.config.model import Settings
from agy_slack.errors import SLACK_FAILURES, BadInput, Problem
from agy_slack.markup.listings import local_time
from agy_slack.models import Check, Result
from agy_slack.slack.pacing import Throttled
from agy_slack.text import quoted
from agy_slack.tools.catalog import TOOLS
from agy_slack.workspace.workspace import Workspace

_MODES = {
    "readonly": "writes are refused",
    "confirm": "a write is previewed, then confirmed",
    "write": "writes happen at once",
}
_USER_ONLY_SCOPES = {"search:read", "users.profile:write", "channels:write"}
_CAPPED_PAGE = 15


async def whoami(workspace: Workspace) -> str:
    me, settings = workspace.me, workspace.settings
    with budget.within(8):
        unmatched = await _unmatched_rules(workspace)
    return "\n".join(
        [
            f"You are @{me.handle} ({me.id}) in {workspace.title}, {me.url}",
            f"Token: {'bot' if me.is_bot else 'user'}" + (f"; profile: {settings.profile}" if settings.profile else ""),
            f"Mode: {settings.mode} ({_MODES[settings.mode]})",
            f"Local time: {local_time(workspace.now(), workspace.zone)}",
            *(f"Channel rules: {rules.kind} list from {rules.source}" for rules in settings.rules),
            *([f"Upload folders: {', '.join(map(str, settings.upload_dirs))}"] if settings.upload_dirs else []),
            *(f"Warning: {check.detail}" for check in unmatched),
        ]
    )


def settings_checks(settings: Settings) -> list[Check]:
    checks = [Check("mode", "ok", f"{settings.mode}: {_MODES[settings.mode]} (from {settings.mode_source})")]
    for rules in settings.rules:
        entries = ", ".join(entry.name for entry in rules.entries)
        checks.append(Check("rules", "ok", f"{rules.kind} {entries} (from {rules.source})"))
    if not settings.rules:
        checks.append(Check("rules", "ok", "none: every conversation that the token can see"))
    for folder in settings.upload_dirs:
        if folder.is_dir():
            checks.append(Check("uploads", "ok", f"from {folder}"))
        else:
            checks.append(Check("uploads", "warn", f"{folder} is not a folder.", "Create it, or change --upload-dir."))
    return checks


async def slack_checks(workspace: Workspace) -> list[Check]:
    me = workspace.me
    await workspace.api.call("auth.test")  # A running server's token may have been revoked since it signed in.
    kind = "bot" if me.is_bot else "user"
    probes = await budget.together(_search(workspace), _history(workspace), _unmatched_rules(workspace))
    return [
        Check("token", "ok", f"{kind} token for @{me.handle} in {workspace.title} (from {workspace.token_source})"),
        _scopes(workspace),
        *(check for probe in probes for check in probe),
        Check("zone", "ok", local_time(workspace.now(), workspace.zone)),
    ]


def _scopes(workspace: Workspace) -> Check:
    settings, held = workspace.settings, workspace.me.scopes
    if held is None:
        return Check("scopes", "warn", "Slack did not list the token's scopes.", "A tool names any that it lacks.")
    missing: dict[str, list[str]] = {}
    for tool in TOOLS.values():
        if settings.tools is None or tool.name in settings.tools:
            for scope in (*tool.read_scopes, *(() if settings.mode == "readonly" else tool.write_scopes)):
                if scope not in held and not (workspace.me.is_bot and scope in _USER_ONLY_SCOPES):
                    missing.setdefault(scope, []).append(tool.name)
    if not missing:
        return Check("scopes", "ok", "all that the tools need")
    only_writes = all(scope.endswith(":write") for scope in missing)
    return Check(
        "scopes",
        "warn" if only_writes else "fail",
        "Missing: " + "; ".join(f"{scope} ({', '.join(tools)})" for scope, tools in missing.items()) + ".",
        "Add them under OAuth & Permissions at https://api.slack.com/apps, reinstall the app, and run "
        f"`{settings.command('login')}`." + (" For a read-only token, use --mode readonly." if only_writes else ""),
    )


async def _search(workspace: Workspace) -> list[Check]:
    try:
        with budget.within(10):
            await workspace.search.page(f"from:<@{workspace.me.id}>", size=1)
    except SLACK_FAILURES as problem:
        return [Check("search", "warn" if workspace.me.is_bot else "fail", problem.what, problem.fix)]
    return [Check("search", "ok", "works")]


async def _history(workspace: Workspace) -> list[Check]:
    """Apps that are distributed outside the Marketplace get 15 messages a minute."""
    with suppress(*SLACK_FAILURES), budget.within(10, patience=0):
        channels = [item for item in (await workspace.conversations.mine()).values() if not item.is_direct]
        for channel in (await workspace.rules.readable(channels))[:1]:
            try:
                page = await workspace.api.call("conversations.history", channel=channel.id, limit=_CAPPED_PAGE + 5)
            except Throttled as throttled:
                return [Check("history", "warn", throttled.what, throttled.fix)]
            if len(page.get("messages", ())) == _CAPPED_PAGE and page.get("has_more"):
                fix = f"Use an app of your own, with distribution off: `{workspace.settings.command('login')}`."
                return [Check("history", "warn", "Slack seems to cap this app at 15 messages a minute.", fix)]
    return []


async def _unmatched_rules(workspace: Workspace) -> list[Check]:
    return [
        Check(
            "rules",
            "fail" if isinstance(problem, BadInput) else "warn",
            f"The {rules.kind} entry {quoted(entry.name)} ({rules.source}) "
            + ("matches nothing" if isinstance(problem, BadInput) else "could not be checked")
            + f": {problem.what}",
            "Correct or remove it." if isinstance(problem, BadInput) else "Try again shortly.",
        )
        for rules, entry, problem in await workspace.rules.unmatched()
    ]


def report(checks: list[Check]) -> Result:
    lines = [f"- {c.status} {c.name}: {c.detail}" + (f" Fix: {c.fix}" if c.fix else "") for c in checks]
    return Result("\n".join(lines), Problem if any(check.status == "fail" for check in checks) else None)
