"""Tells Slack's own kinds of document from an upload, by what Slack says of a file."""

from typing import Literal

from agy_slack.wire import Json

FileKind = Literal["canvas", "list", "upload"]


def kind_of(file: Json) -> FileKind:
    if file.get("filetype") == "quip" or file.get("mode") in ("quip", "canvas"):
        return "canvas"
    if file.get("mimetype") == "application/vnd.slack-docs":
        return "canvas"
    if file.get("mode") == "list" or file.get("mimetype") == "application/vnd.slack-list":
        return "list"
    return "upload"
