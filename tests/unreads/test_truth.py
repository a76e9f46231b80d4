"""Unreads and windows against the truth, on random workspaces and on both a kind and a harsh Slack."""

from random import Random

import pytest

from agy_slack.fake.model import Quirks
from tests.support.world import DAY, HOUR, cursor_in, listed_ts

ON_BOTH = pytest.mark.parametrize("harsh", [False, True], ids=["kind", "harsh"])


class Company:
    """Posts at random, and keeps what each message is to the user."""

    def __init__(self, world, seed, harsh):
        self.world, self.random, slack = world, Random(seed), world.slack
        slack.quirks = Quirks.harsh(self.random.choice([0.6, 3])) if harsh else Quirks()
        self.app = slack.add_user("jira", bot=True)
        people = [slack.add_user(f"p{number}") for number in range(self.random.choice([3, 40]))]
        self.channels = [world.eng, *(slack.add_channel(f"c{n}", [world.me, world.maya]) for n in range(len(people)))]
        self.dms = [slack.add_dm(world.me, person) for person in [self.app, *people]]
        self.dms += [slack.add_dm(world.me, world.maya, person) for person in people[:4]]
        self.active = self.random.sample(self.channels + self.dms, 8)
        self.my_threads = []
        for channel in self.random.sample(self.channels, 3):
            parent = world.say(by=world.me, where=channel, ago=60 * DAY)
            slack.set_thread_read(channel, parent, world.me, parent)
            self.my_threads.append((channel, parent))
        for where in self.channels + self.dms:
            slack.set_last_read(where, world.me, f"{world.now() - 20 * DAY:.6f}")
        self.news = {}

    def post(self, ago):
        random, world = self.random, self.world
        where, thread = random.choice(self.my_threads) if random.random() < 0.2 else (random.choice(self.active), None)
        others = [each for each in world.slack.conversations[where].members if each != world.me]
        by = random.choice([*others, world.me] if where in self.dms else [*others, self.app, world.me])
        text = random.choice(["<@U1> look", "word " * 60, "hello", "hello"])
        ts = world.say(text, where=where, thread=thread, by=by, ago=ago)
        if by != world.me:
            self.news[ts] = (where, thread)

    def read_some(self):
        for where in self.random.sample(self.active, 3):
            marker = f"{self.world.now() - self.random.uniform(0, 10) * DAY:.6f}"
            self.world.slack.set_last_read(where, self.world.me, marker)
            self.news = {ts: at for ts, at in self.news.items() if at != (where, None) or ts > marker}


def walk(world, tool, **arguments):
    pages = [world.result(tool, **arguments)]
    while cursor := cursor_in(pages[-1].text):
        assert not pages[-1].is_error
        assert len(pages) < 100
        world.wait(60)
        pages.append(world.result(tool, cursor=cursor))
    return pages


def shown(pages):
    return sorted(ts for page in pages for ts in listed_ts(page.text))


@ON_BOTH
@pytest.mark.parametrize("seed", range(12))
def test_unreads_leave_out_only_what_they_say(world, seed, harsh):
    company = Company(world, seed, harsh)
    for _ in range(company.random.choice([0, 3, 60, 500])):
        company.post(company.random.choice([13 * DAY, HOUR, 200]) * company.random.random() + 1)
    company.read_some()
    first = world.result("unreads")
    assert set(shown([first])) <= company.news.keys()
    left_out = {ts: company.news[ts] for ts in company.news.keys() - set(shown([first]))}
    assert (
        not left_out
        or (cursor_in(first.text) and "caught up" not in first.text)
        or only_search_could_show(left_out, world)
    )
    for backlog in first.record.backlogs:
        assert backlog.messages <= sum(where == backlog.place.conversation.id for where, _ in left_out.values())

    world.wait(400)
    assert shown(walk(world, "unreads")) == sorted(company.news)


def only_search_could_show(messages, world):
    """A message in a group DM that Slack does not list is out of reach until search has it, as the answer says."""
    is_recent = all(float(ts) > world.now() - 330 for ts in messages)
    return is_recent and all(world.slack.conversations[where].kind == "mpim" for where, _ in messages.values())


@ON_BOTH
@pytest.mark.parametrize("seed", range(20, 28))
def test_since_last_skips_and_repeats_nothing_across_restarts(world, seed, harsh):
    company = Company(world, seed, harsh)
    random = company.random
    for _ in range(random.choice([0, 30, 400])):
        company.post(random.uniform(1, 13 * DAY))
    company.read_some()
    pages = []
    for _ in range(6):
        pages.append(world.result("unreads", since="last", only=random.choice([None, None, "dms", "mentions"])))
        pause = random.choice([20, 200, 2 * HOUR, 5 * DAY])
        world.wait(pause)
        for _ in range(random.choice([0, 2, 40])):
            company.post(random.uniform(0, pause - 1))
        if random.random() < 0.5:
            world.restart()
    world.wait(400)
    pages += walk(world, "unreads", since="last")
    assert shown(pages) == sorted(company.news)
    assert shown(walk(world, "unreads", since="last")) == []


def test_since_last_gives_what_was_read_in_slack_meanwhile_even_after_two_months(world):
    world.call("unreads", since="last")
    world.wait(DAY)
    ts = world.say()
    world.slack.set_last_read(world.eng, world.me, ts)
    world.wait(60 * DAY)
    world.restart()
    assert listed_ts(world.call("unreads", since=" Last ")) == [ts]
    assert world.call("unreads", since="last").startswith("Nothing new")


@ON_BOTH
@pytest.mark.parametrize("seed", range(40, 52))
def test_windows_lose_and_repeat_nothing_in_any_order(world, seed, harsh):
    random, now = Random(seed), world.now()
    world.slack.quirks = Quirks.harsh() if harsh else Quirks()
    channels = random.sample([world.eng, world.ops, world.hr], random.choice([1, 1, 3]))
    posted = {}
    for where in channels:
        parents = [world.say(where=where, ago=random.uniform(2, 50) * DAY) for _ in range(random.choice([3, 900]))]
        for _ in range(random.choice([5, 150, 500])):
            thread = random.choice(parents[-8:] + parents[:3]) if random.random() < 0.4 else None
            at = random.uniform(max(now - DAY, float(thread or 0) + 1), now - 400)
            text = random.choice(["a Needle", "hay " * 40, "hay"])
            extra = {"subtype": "thread_broadcast"} if thread and random.random() < 0.05 else {}
            ts = world.slack.post(where, random.choice(["U2", "U3"]), text, at=at, thread=thread, **extra)
            posted[ts] = text
            if not thread and random.random() < 0.2:
                parents.append(ts)
    since, latest = int(now - 20 * HOUR), int(now - random.choice([0, 5 * HOUR]))
    find, sort = random.choice(["", "", "needle"]), random.choice(["newest", "oldest"])
    pages = walk(world, "read", channel=",".join(channels), since=since, latest=latest, find=find, sort=sort)
    assert shown(pages) == sorted(
        ts for ts, text in posted.items() if since <= float(ts) <= latest and find in text.lower()
    )


def test_since_last_shows_a_broadcast_once_while_its_channel_has_a_backlog(world):
    parent = world.say(by=world.me, ago=DAY)
    posted = [world.say("word " * 30, ago=5000 - number) for number in range(400)]
    posted.append(world.say(thread=parent, ago=50, subtype="thread_broadcast"))
    assert shown([world.result("unreads", since="last") for _ in range(6)]) == posted


def test_since_last_for_one_kind_repeats_nothing_after_months(world):
    for _ in range(5):
        expected = {"dms": [world.say(where=world.dm)], "mentions": [world.say("<@U1> hi")]}
        world.wait(10)
        assert {only: listed_ts(world.call("unreads", since="last", only=only)) for only in expected} == expected
        world.wait(28 * DAY)
