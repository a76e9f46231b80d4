"""Slack's error codes, in words that say what to do next."""

from agy_slack.errors import NotSignedIn, Problem, SlackRefusal
from agy_slack.text import one_line
from agy_slack.wire import Json

THROTTLED = frozenset({"ratelimited", "rate_limited"})
# After these, part of the work may have happened.
UNSETTLED = frozenset({"internal_error", "fatal_error", "service_unavailable", "request_timeout"})

_SIGNED_OUT = frozenset({"invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive"})
_ASK_ADMIN = "Ask a workspace admin."
_EXPLAINED = {
    "channel_not_found": ("Slack has no such conversation, or this token cannot see it.", "slack_channels lists them."),
    "not_in_channel": ("This account is not in that channel.", "Join it in Slack, or invite the bot, and try again."),
    "is_archived": ("That channel is archived.", "Unarchive it in Slack, or pick another."),
    "thread_not_found": ("That message does not exist, or was deleted.", "Get its ts from slack_read."),
    "message_not_found": ("That message does not exist, or was deleted.", "Get its ts from slack_read."),
    "user_not_found": ("Slack has no such person.", "slack_users finds people."),
    "users_not_found": ("Nobody active has that email address.", "slack_users finds people."),
    "user_disabled": ("That person's account is deactivated.", "Pick someone else."),
    "file_not_found": ("Slack has no such file, or this token cannot see it.", "Get its ID from slack_read."),
    "file_deleted": ("That file was deleted.", "Ask its owner to share it again."),
    "not_allowed_token_type": ("Slack allows this only with a user token (xoxp-).", "Sign in with one: `{login}`."),
    "invalid_cursor": ("Slack's place in the list has expired.", "Make the call again."),
    "cant_update_message": ("Slack will not let this account edit that message.", "Send a correction instead."),
    "edit_window_closed": ("The workspace's time limit for editing has passed.", "Send a correction instead."),
    "cant_delete_message": ("Slack will not let this account delete that message.", _ASK_ADMIN),
    "cannot_reply_to_message": ("That kind of message cannot have replies.", "Reply to another message."),
    "block_mismatch": ("Slack will not replace that message's formatting.", "Edit it in Slack, or shorten it."),
    "msg_too_long": ("The message is too long for Slack.", "Shorten it, or use slack_upload."),
    "msg_blocks_too_long": ("The message is too long for Slack.", "Shorten it, or use slack_upload."),
    "name_taken": ("A channel already has that name; it may be private or archived.", "Pick another name."),
    "invalid_name": ("Slack does not know or allow that name.", "Check its spelling."),
    "time_in_past": ("That time has passed.", "Give a later one."),
    "invalid_scheduled_message_id": ("That message was sent, cancelled, or is due within a minute.", "Read to check."),
    "restricted_action": ("The workspace's settings forbid this.", _ASK_ADMIN),
    "plan_upgrade_required": ("The workspace's plan does not include this.", "Everything else still works."),
    "accesslimited": ("The workspace limits API access from this network.", "Connect from an approved one."),
    "team_access_not_granted": ("The token is not for this workspace.", "Install the app in one workspace: `{login}`."),
}


def missing_scope(scope: str, feature: str, login: str) -> SlackRefusal:
    return SlackRefusal(
        "missing_scope",
        f"The token lacks the {scope} scope, which {feature} needs.",
        f"Add it under OAuth & Permissions at https://api.slack.com/apps, reinstall the app, and run `{login}`.",
    )


def explain(method: str, body: Json, login: str) -> Problem:
    code = one_line(str(body.get("error") or "unknown_error"), 60)
    if code in _SIGNED_OUT:
        return NotSignedIn(f"Slack no longer accepts the token ({code}).", f"Run `{login}` in a terminal.")
    if code == "missing_scope":
        return missing_scope(one_line(str(body.get("needed") or "required")), method, login)
    what, fix = _EXPLAINED.get(code, (f"Slack refused {method}.", "slack_doctor checks the set-up."))
    return SlackRefusal(code, f"{what[:-1]} ({code}).", fix.format(login=login))
