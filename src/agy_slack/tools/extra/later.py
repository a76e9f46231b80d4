"""Your Later list: saved messages and to-dos."""

from datetime import time
from typing import Annotated, NamedTuple

from agy_slack import budget
from agy_slack.errors import BadInput, Hint, NotFound
from agy_slack.parse.names import fold
from agy_slack.parse.times import MINUTE, SECOND, local, parse_future
from agy_slack.records.later import LaterItem, LaterList
from agy_slack.text import one_line, quoted, split_list
from agy_slack.tools.arguments import refuse_ignored
from agy_slack.tools.context import Context
from agy_slack.tools.params import CURSOR, MESSAGE, Choice, Param, Time
from agy_slack.tools.spec import tool
from agy_slack.workspace.later import order_of
from agy_slack.workspace.workspace import Workspace
from agy_slack.writes.plan import Plan
from agy_slack.writes.steps.later import AddToLater, MoveInLater

ACTION = Choice(("list", "add", "done", "snooze"), "Default: list.")
ITEM = Param(
    "For done and snooze: an item's ID from the list, or several with commas.",
    "ID from the list, for done and snooze",
    also_called="id todo_id",
    many=True,
)
SAVED = MESSAGE.but(help="The message to save, or whose item is meant: its reference or permalink.")
TEXT = Param("A to-do of your own, in at most 500 characters.", "A to-do", also_called="title", max_length=500)
DUE = Time(
    "When it is due or, for snooze, when it comes back: 5pm, tomorrow morning, friday.",
    "Due time, or when a snooze ends: friday, tomorrow morning, 2h",
    also_called="until at date_due",
)


class AfterItem(NamedTuple):
    order: tuple[int, bool, int, str]


@tool(
    "The user's Later list of saved messages and to-dos: list (default), add a message or text, mark done, snooze.",
    positional=("action", "text"),
    examples=("", "add 'Renew the certificate' --due friday", "add --message bodakir", "done --item Td0123"),
    read_scopes=("todos:read",),
    write_scopes=("todos:write",),
    reads_when=lambda arguments: arguments.get("action", "list") == "list",
    is_idempotent=False,
)
async def later(
    context: Context,
    action: Annotated[str, ACTION] = "list",
    item: Annotated[str, ITEM] = "",
    message: Annotated[str, SAVED] = "",
    text: Annotated[str, TEXT] = "",
    due: Annotated[str, DUE] = "",
    cursor: Annotated[str | None, CURSOR] = None,
) -> Plan | LaterList:
    workspace = context.workspace
    if action == "list":
        if item or message or text or due:
            raise BadInput("Nothing was changed.", "Give ", Hint(action="add"), ", done or snooze, or just list Later.")
        return await _listing(context)

    refuse_ignored(action, cursor=cursor)
    if fold(due) == "next week":  # A reminder is wanted as that week starts, not in its last minute.
        due = "next monday morning"
    if action == "add":
        refuse_ignored("add", item=item)
        return await _add(workspace, message, text, _due(workspace, due) if due else 0)

    refuse_ignored(action, text=text, due=due and action == "done")
    if action == "snooze" and not due:
        raise BadInput("snooze needs due.", "Say when it should come back, such as tomorrow morning.")
    until = parse_future(due, workspace.now(), whole_day=False) if due else 0
    meant = await _items_meant(workspace, item, message)
    return Plan.of(
        *(MoveInLater(id=each.id, item=each, is_done=action == "done", snoozed_until=until) for each in meant)
    )


async def _listing(context: Context) -> LaterList:
    workspace = context.workspace
    everything = await workspace.later.open_items()
    after = context.position(AfterItem)
    items = tuple(item for item in everything if after is None or order_of(item) > after.order)
    has_rules = workspace.settings.has_reading_rules

    def first(count: int) -> LaterList:
        return LaterList(now=workspace.now(), items=items[:count], total=len(everything), rules_apply=has_rules)

    kept = context.limits.most_that_fit(len(items), first)
    return context.continued(first(kept), AfterItem(order_of(items[kept - 1])) if kept < len(items) else None)


def _due(workspace: Workspace, due: str) -> int:
    """What is due on Friday must not show as due on Saturday, at the midnight that ends it."""
    now = workspace.now()
    moment = parse_future(due, now, whole_day=True)
    if moment // SECOND >= 2**32:
        raise BadInput("Slack takes no due time that far ahead.", "Check the year.")
    return moment - MINUTE if local(moment, now.tzinfo).time() == time() else moment


async def _add(workspace: Workspace, message: str, text: str, due: int) -> Plan:
    if bool(message) == bool(text):
        raise BadInput("add takes either message or text.", "A saved message is titled by its own words.")
    target = await workspace.messages.target(*await workspace.messages.locate(None, message)) if message else None
    return Plan.of(AddToLater(title=one_line(text, TEXT.max_length), target=target, due=due))


async def _items_meant(workspace: Workspace, item: str, message: str) -> list[LaterItem]:
    if bool(item) == bool(message):
        raise BadInput("Give either item or message.", Hint("slack_later"), " lists each item with its ID.")
    if message:
        (place, link), items = await budget.both(workspace.messages.locate(None, message), workspace.later.open_items())
        saved = [
            each
            for each in items
            if link and each.at == link.message and each.place and each.place.label == place.label
        ]
        if not saved:
            raise NotFound("That message is not open in Later.", Hint("slack_later"), " lists what is.")
        return saved

    by_id = {each.id.lower(): each for each in await workspace.later.open_items()}
    names = split_list(item.lower())
    if missing := [name for name in split_list(item) if name.lower() not in by_id]:
        raise NotFound(f"Later has no open item {quoted(missing[0])}.", Hint("slack_later"), " lists them.")
    return [by_id[name] for name in names]
