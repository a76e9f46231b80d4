"""One call for each way to write, with the Slack methods that it must reach."""

WRITES = {
    "send": ("send", {"channel": "#eng", "text": "hi"}, ["chat.postMessage"]),
    "reply": ("send", {"channel": "#eng", "text": "hi", "thread": "THEIRS"}, ["chat.postMessage"]),
    "first dm": ("send", {"channel": "@li", "text": "hi"}, ["conversations.open", "chat.postMessage"]),
    "schedule": ("send", {"channel": "#eng", "text": "hi", "at": "2h"}, ["chat.scheduleMessage"]),
    "edit": ("edit", {"channel": "#eng", "message": "MINE", "text": "new"}, ["chat.update"]),
    "delete": ("delete", {"channel": "#eng", "message": "MINE"}, ["chat.delete"]),
    "cancel": ("delete", {"message": "SCHEDULED"}, ["chat.deleteScheduledMessage"]),
    "react": ("react", {"channel": "#eng", "message": "THEIRS", "emoji": "tada"}, ["reactions.add"]),
    "unreact": (
        "react",
        {"channel": "#eng", "message": "THEIRS", "emoji": "eyes", "remove": True},
        ["reactions.remove"],
    ),
    "upload": (
        "upload",
        {"channel": "#eng", "filename": "a.txt", "content": "hi"},
        ["files.getUploadURLExternal", "files.completeUploadExternal"],
    ),
    "create": ("create_channel", {"name": "new"}, ["conversations.create"]),
    "pin": ("pins", {"channel": "#eng", "action": "add", "message": "THEIRS"}, ["pins.add"]),
    "unpin": ("pins", {"channel": "#eng", "action": "remove", "message": "MINE"}, ["pins.remove"]),
    "status": ("status", {"text": "away", "until": "1h"}, ["users.profile.set"]),
    "clear status": ("status", {"clear": True}, ["users.profile.set"]),
    "mark read": ("status", {"mark_read": "#eng"}, ["conversations.mark"]),
}


def prepare(world, case):
    """Puts what the call needs into Slack, and returns its tool, arguments and methods."""
    slack = world.slack
    mine = world.say("mine", by=world.me)
    theirs = world.say("theirs", reactions=[{"name": "eyes", "count": 1, "users": [world.me]}])
    slack.handle(world.token, "pins.add", {"channel": world.eng, "timestamp": mine})
    later = {"channel": world.eng, "text": "later", "post_at": str(int(world.now()) + 9999)}
    scheduled = slack.handle(world.token, "chat.scheduleMessage", later).body["scheduled_message_id"]
    slack.calls.clear()
    tool, arguments, methods = WRITES[case]
    known = {"MINE": mine, "THEIRS": theirs, "SCHEDULED": scheduled}
    return tool, {name: known.get(value, value) for name, value in arguments.items()}, methods
