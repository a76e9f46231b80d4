"""Busy times in a generated workspace: two weeks' leave, and an incident."""

from agy_slack.fake.generate import Generated, Truth, add_noise
from agy_slack.fake.model import DAY, Conversation

_HOUR = 3600
_ALERTS = (
    "[FIRING] {service} p99 latency is {number} ms on web-{host}",
    "[FIRING] Error rate on {service} is {number}% (limit 2%)",
    "Pod {service}-7f{host}c restarted {number} times",
    "[RESOLVED] {service} is healthy again on web-{host}",
)
_SERVICES = ("checkout", "payments", "gateway")


def add_leave(generated: Generated, *, channels: int = 48, dms: int = 14, unread: int = 3000) -> Truth:
    """The user has been away for two weeks. Of what came, 53 messages need them."""
    slack, random, me = generated.slack, generated.random, generated.me
    left, truth = slack.now() - 13.5 * DAY, Truth()
    for conversation in slack.joined[me]:
        generated.say(conversation, left - random.uniform(20, 300) * DAY)
    empty = [each for each in slack.joined[me] if len(each.messages) == 1]
    busy = random.sample([each for each in empty if not each.is_direct], channels)
    direct = random.sample([each for each in empty if each.is_direct], dms)
    for conversation in slack.joined[me]:
        truth.read.update((conversation.id, ts) for ts in conversation.messages)
        slack.set_last_read(conversation.id, me, conversation.timeline[-1])

    def post(conversation: Conversation, *, urgent: bool, thread: str | None = None) -> str:
        at = random.uniform(left, slack.now() - _HOUR)
        ts = generated.say(conversation, at, thread=thread, mention=urgent and not conversation.is_direct)
        truth.unread.add((conversation.id, ts))
        if urgent:
            truth.urgent.add((conversation.id, ts))
        return ts

    for conversation in [*direct, *random.choices(direct, k=30 - dms), *random.choices(busy, k=15)]:
        post(conversation, urgent=True)
    for channel in random.choices(busy, k=8):
        post(channel, urgent=True, thread=channel.timeline[0])
    weights = [1 / rank for rank in range(1, channels + 1)]
    for channel in [*busy, *random.choices(busy, weights, k=unread - len(truth.unread) - channels)]:
        ts = post(channel, urgent=False)
        for _ in range(random.randint(1, 9) if random.random() < 0.08 else 0):
            generated.say(channel, float(ts) + random.uniform(1, _HOUR - 60), thread=ts)
    add_noise(generated, 3000, left)
    return truth


def add_incident(generated: Generated, name: str = "inc-checkout", *, messages: int = 2000, alerts: int = 1200) -> str:
    """A channel with six hours of it, in which half of what people wrote is in threads. Returns the busiest's ts."""
    slack, random = generated.slack, generated.random
    people = [user.id for user in random.sample(slack.listed_users, 19) if user.id != generated.me]
    channel = slack.conversations[slack.add_channel(name, [*people, generated.me])]
    start = slack.now() - 8 * _HOUR

    def some_time() -> float:
        return start + random.triangular(0, 6 * _HOUR, _HOUR)

    for _ in range(alerts):
        facts = {"service": random.choice(_SERVICES), "number": random.randint(3, 990), "host": random.randint(1, 40)}
        alert = {"subtype": "bot_message", "bot_id": "B0ALERTS", "username": "Alerts"}
        slack.post(channel.id, None, random.choice(_ALERTS).format(**facts), at=some_time(), **alert)
    from_people = messages - alerts
    parents = [generated.say(channel, some_time()) for _ in range(from_people // 2)][:25]
    weights = [1 / rank for rank in range(1, len(parents) + 1)]
    for parent in random.choices(parents, weights, k=from_people - from_people // 2):
        generated.say(channel, float(parent) + random.uniform(1, _HOUR), thread=parent)
    return max(channel.threads, key=lambda ts: len(channel.threads[ts]))
