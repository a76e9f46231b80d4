"""The one conversion of outgoing text: typed Markdown to the payload, and the payload to its preview."""

import re

from agy_slack import budget
from agy_slack.errors import BadInput, Hint, Refused
from agy_slack.markup.blocks import print_lines
from agy_slack.markup.body import own_lines, without_blank_ends
from agy_slack.markup.chat_markdown import parse
from agy_slack.markup.document import SECTION, Line, blocks_of, inline_elements, lines_of, string
from agy_slack.markup.fallback import fallback_text
from agy_slack.markup.inline import urls_in
from agy_slack.markup.spans import Atom, Typed
from agy_slack.records.messages import Target
from agy_slack.text import clean
from agy_slack.workspace.workspace import Workspace
from agy_slack.writes.draft import Draft
from agy_slack.writes.mentions import Among, Linker, already_in
lazy from agy_slack.markup import editing

MESSAGE_LIMIT = 12_000
_COMMAND = re.compile(r"/[a-z][\w-]*(?:\s|$)")


async def compose(workspace: Workspace, text: str, among: Among, *, ping_all: bool) -> Draft:
    return await _draft(workspace, parse(Typed.afresh(_tidied(text))), Linker(workspace, among), ping_all=ping_all)


async def compose_edit(workspace: Workspace, text: str, target: Target, *, ping_all: bool) -> Draft:
    words = _tidied(editing.own_words(_tidied(text), target.shown.body))
    old = await workspace.messages.with_names(lambda names: print_lines(own_lines(target.message.raw), names))
    typed = editing.against(old, words)
    old_mentions = {
        old.text[span.start : span.end].partition(" ")[0].lower(): span.origin.part
        for span in old.spans
        if isinstance(span, Atom)
    }
    linker = Linker(workspace, already_in(target.conversation), old_mentions, typed.plain_names)
    return await _draft(workspace, parse(typed), linker, ping_all=ping_all)


def _tidied(text: str) -> str:
    text = without_blank_ends(clean(text))
    if not text.strip():
        raise BadInput("The text is empty.", "Give something to say.")
    return text


async def draft_of(workspace: Workspace, lines: list[Line]) -> Draft:
    """Of a message as it was stored."""
    return await _draft(workspace, lines, Linker(workspace, already_in(None)), ping_all=True)


async def _draft(workspace: Workspace, lines: list[Line], linker: Linker, *, ping_all: bool) -> Draft:
    linked = await linker.link(lines)
    blocks = blocks_of(linked)
    sent = lines_of(blocks)
    printed, pings = await budget.both(
        workspace.messages.with_names(lambda names: print_lines(sent, names)), linker.pings(linked)
    )
    plain_text = "\n".join(map(_plain_line, sent))
    draft = Draft(
        blocks=blocks,
        fallback=fallback_text(sent),
        printed=printed,
        plain_text=plain_text,
        pings=pings,
        urls=_urls(sent),
        plain_names=tuple(sorted(linker.plain_names)),
        namesakes=tuple(linker.namesakes.values()),
        looks_like_command=sent[0].box.kind == SECTION and bool(_COMMAND.match(printed.text)),
    )
    if draft.new_mass_pings and not ping_all:
        raise Refused(
            f"Nothing was sent: {' and '.join(draft.new_mass_pings)} would notify everyone there.",
            "If the user wants that, send or edit a message with ",
            Hint(ping_all=True),
            ". Otherwise take it out.",
        )
    if len(plain_text) > MESSAGE_LIMIT:  # A table grows when it is aligned.
        what = f"Laid out, the text has {len(plain_text):,} characters; the limit is {MESSAGE_LIMIT:,}."
        raise BadInput(what, "Shorten it, or share it as a file with ", Hint("slack_upload"), ".")
    return draft


def _plain_line(line: Line) -> str:
    return "".join(string(part.element.get("text") or part.element.get("url")) or " " for part in line.parts)


def _urls(lines: list[Line]) -> tuple[str, ...]:
    """Each link's target, and whatever else reads as an address: Slack may make a link of that too."""
    found: list[str] = []
    for element in inline_elements(lines):
        if element.get("url"):
            found.append(string(element["url"]))
        else:
            found += urls_in(string(element.get("text")))
    return tuple(dict.fromkeys(found))
