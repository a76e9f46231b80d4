import pytest

from agy_slack.fake.slack import FakeSlack

NOW = 1_800_000_000.0  # 2027-01-15 08:00 UTC


class Office:
    """Sam and Maya in #eng, on a clock that moves only when told to."""

    def __init__(self):
        self.now = NOW
        self.slack = FakeSlack(lambda: self.now)
        self.sam = self.slack.add_user("sam", "Sam Rivera")
        self.maya = self.slack.add_user("maya", "Maya Chen")
        self.eng = self.slack.add_channel("eng", [self.sam, self.maya])
        self.token = self.slack.add_token(self.sam)

    def call(self, method, token=None, **params):
        return self.slack.handle(token or self.token, method, {key: str(value) for key, value in params.items()}).body

    def pages(self, method, key, **params):
        body = self.call(method, **params)
        cursor = body.get("response_metadata", {}).get("next_cursor")
        return [body[key], *(self.pages(method, key, **params | {"cursor": cursor}) if cursor else [])]

    def say(self, text, ago=0, channel=None, **extra):
        return self.slack.post(channel or self.eng, self.maya, text, at=self.now - ago, **extra)

    def search(self, query, **params):
        matches = self.call("search.messages", query=query, sort="timestamp", **params)["messages"]["matches"]
        return [match["text"] for match in matches]


@pytest.fixture
def office():
    return Office()
