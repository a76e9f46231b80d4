import pytest

DAY = 86400


@pytest.fixture
def said(office):
    slack = office.slack
    office.say("old postgres plan", ago=2 * DAY, pinned_to=[office.eng])
    parent = office.say("plan for postgres", ago=DAY, reactions=[{"name": "eyes", "users": [office.sam], "count": 1}])
    slack.post(office.eng, office.sam, "see <https://example.com>", at=office.now - 900, thread=parent)
    office.say("lunch?", ago=500, channel=slack.add_dm(office.sam, office.maya))
    office.say("<@U0LI|li> <!subteam^S0ONCALL> 数据库慢", ago=400, channel=slack.add_channel("ops"))
    office.say("alert", ago=300, attachments=[{"fields": [{"title": "Host", "value": "db7"}]}])
    office.say("secret postgres", channel=slack.add_channel("hr", [office.maya], private=True))


@pytest.mark.parametrize(
    ("query", "first_words"),
    [
        ("Postgres", "plan old"),
        ('"postgres plan"', "old"),
        ("postg* -old", "plan"),
        ("db7", "alert"),
        ("数据库", "<@U0LI|li>"),
        ("<@U0LI> <!subteam^S0ONCALL>", "<@U0LI|li>"),
        ("in:ops in:@maya", "<@U0LI|li> lunch?"),
        ("from:@maya -in:#eng -is:dm", "<@U0LI|li>"),
        ("from:me has:link", "see"),
        ("to:me", "lunch?"),
        ("with:me", "lunch? see plan"),
        ("is:thread", "see plan"),
        ("has:pin", "old"),
        ("has::eyes:", "plan"),
        ("after:2027-01-13 before:2027-01-15", "plan"),
        ("on:2027-01-13", "old"),
        ("in:nowhere", ""),
    ],
)
def test_language(office, said, query, first_words):
    assert [text.split()[0] for text in office.search(query)] == first_words.split()


def test_days_are_the_searchers(office):
    office.say("late", ago=3600)
    office.slack.users[office.sam].tz = "America/Los_Angeles"
    assert office.search("on:2027-01-14") == ["late"]


def test_a_hit_shows_its_thread_only_in_the_permalink(office, said):
    (reply,) = office.call("search.messages", query="see")["messages"]["matches"]
    (dm,) = office.call("search.messages", query="lunch")["messages"]["matches"]
    assert "thread_ts" not in reply
    assert "?thread_ts=" in reply["permalink"]
    assert dm["channel"]["name"] == office.maya


def test_paging(office, said):
    assert office.search("postgres", count=1, page=2) == ["old postgres plan"]


def test_quirks(office):
    quirks = office.slack.quirks
    office.say("x one", ago=100)
    office.say("x two", ago=10)
    quirks.search_ignores_negation = True
    assert office.search("x -two") == ["x two", "x one"]
    quirks.search_lag = 60
    assert office.search("x") == ["x one"]
    quirks.search_lag, quirks.search_merges_within = 0, 300
    assert office.search("x") == ["x one"]
    quirks.search_rejects_date_only = True
    assert not office.call("search.messages", query="after:2027-01-01")["ok"]
