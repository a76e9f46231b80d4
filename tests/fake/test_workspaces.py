from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from agy_slack.fake.generate import add_day, add_unreads, generate
from agy_slack.fake.northstar import northstar


def everything(slack):
    return [message for channel_id in slack.conversations for message in slack.messages(channel_id)]


@pytest.mark.parametrize("zone", ["UTC", "America/Los_Angeles", "Asia/Kathmandu", "Pacific/Kiritimati"])
@pytest.mark.parametrize("clock", ["00:00:02", "00:01", "03:30", "09:59", "23:59"])
@pytest.mark.parametrize("day", ["2027-01-15", "2027-03-14", "2027-11-07"])
def test_maya_has_shipped_today_and_nothing_is_in_the_future(zone, clock, day):
    zone = ZoneInfo(zone)
    now = datetime.fromisoformat(f"{day}T{clock}").replace(tzinfo=zone).timestamp()
    slack, _ = northstar(lambda: now, zone)
    (shipped,) = (each for each in slack.messages("C0ENG") if "shipped" in each["text"])
    assert (shipped["user"], str(datetime.fromtimestamp(float(shipped["ts"]), zone).date())) == ("U0MAYA", day)
    assert max(float(message["ts"]) for message in everything(slack)) < now


@pytest.mark.parametrize("now", [1_799_971_500, 1_800_000_000, 1_800_020_000])
def test_northstar_is_the_same_minutes_later(now):
    assert everything(northstar(lambda: now)[0]) == everything(northstar(lambda: now + 600)[0])


def test_a_seed_decides_the_workspace():
    def day(seed):
        generated = generate(seed, people=50, channels=10, joined=8, now=lambda: 1_800_000_000)
        assert len(add_day(generated)) == 100
        return everything(generated.slack)

    assert day(1) == day(1) != day(2)


@pytest.mark.parametrize("seed", range(3))
def test_the_truth_agrees_with_the_read_markers(seed):
    generated = generate(seed, joined=301)
    truth = add_unreads(generated, noise=50)
    joined = generated.slack.joined[generated.me]
    past_marker = {(each.id, ts) for each in joined for ts in each.timeline if ts > each.last_read[generated.me]}
    assert (len(joined), len(truth.unread), len({channel for channel, _ in truth.unread})) == (301, 80, 20)
    assert past_marker < truth.unread
    assert truth.urgent - past_marker, "some mentions are in threads"
    assert truth.read == {(each.id, ts) for each in joined for ts in each.messages} - truth.unread
