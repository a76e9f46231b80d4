"""The parts that previews share: who will see a write, and the message that it is about."""

from agy_slack.markup.fence import fence
from agy_slack.markup.listings import local_time
from agy_slack.markup.messages import Transcript
from agy_slack.markup.names import plain_name
from agy_slack.models import Message, Place
from agy_slack.text import count, one_line
from agy_slack.workspace.naming import show_all
from agy_slack.workspace.workspace import Workspace, zone_named


def audience(place: Place) -> str:
    channel = place.conversation
    outsiders = (channel and channel.shared) or any(person.external for person in place.people)
    warning = ", VISIBLE TO PEOPLE OUTSIDE THE ORGANISATION" if outsiders else ""
    if channel and not channel.is_direct:
        size = "size unknown" if channel.size is None else count(channel.size, "member")
        unjoined = "; you have not joined it, so Slack may refuse" if channel.member is False else ""
        return f"{place.label} ({channel.kind} channel, {size}{warning}{unjoined})"
    kind = "DM" if len(place.people) == 1 else f"group DM with {len(place.people)} others"
    return f"{place.label} ({'' if channel else 'new '}{kind}{warning})"


def recipients(workspace: Workspace, place: Place, moment: int | None = None) -> list[str]:
    """Who each person is, and what time it is for them, now or at `moment`."""
    lines = []
    for person in place.people:
        zone = zone_named(person.zone)
        facts = (
            plain_name(person.real_name),
            one_line(person.title, 80),
            f"their time {local_time(workspace.now(), zone, moment)}" if zone else "",
            f"status: {one_line(person.status, 120)}" if person.status else "",
        )
        lines.append(f"To @{person.handle}: {', '.join(filter(None, facts))}".removesuffix(": "))
    return [fence("\n".join(lines))] if lines else []


async def quote(workspace: Workspace, label: str, message: Message, *, whole: bool = False) -> str:
    transcript = Transcript(workspace.now())
    transcript.add((await show_all(workspace, [message]))[message], excerpt=not whole)
    return f"{label}:\n{fence(str(transcript))}"
