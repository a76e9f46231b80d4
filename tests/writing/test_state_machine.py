"""Whatever the order of events, nothing unapproved reaches Slack, nothing arrives twice, and nothing arrives changed."""

import asyncio
import re

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from tests.support.world import World

calls = st.tuples(st.sampled_from(["#eng", "#ops"]), st.sampled_from(["one", "two"]))


class Writes(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.world = World().small()
        self.names = {"#eng": "C1", "#ops": "C2"}
        self.previews = {}  # Call -> when it was previewed, and the channel that its name meant then.
        self.seen = 0

    def teardown(self):
        self.world.__exit__()

    def start(self, call, confirm):
        async def run():
            result = await self.world.start("send", channel=call[0], text=call[1], confirm=confirm)
            assert "unexpectedly" not in result.text
            return result

        return self.world.loop.create_task(run())

    def settle(self, call, tasks, *, confirming):
        world, began = self.world, self.world.now()
        results = world.run(asyncio.gather(*tasks, return_exceptions=True))
        assert not [result for result in results if isinstance(result, Exception)]
        world.wait(30)
        arrived, self.seen = world.slack.writes[self.seen :], len(world.slack.writes)
        assert len(arrived) <= confirming
        for write in arrived:
            when, channel = self.previews.pop(call)
            assert began - when < 600
            assert (write.params["channel"], write.params["text"]) == (channel, call[1])
            assert channel == self.names[call[0]]
        for result in results:
            if not isinstance(result, asyncio.CancelledError):
                assert arrived or not result.text.startswith("Sent")
                if result.pending:
                    assert re.search(f"to {call[0]} .*\n  {call[1]}\n", result.text, re.DOTALL)
                    self.previews[call] = (world.now(), self.names[call[0]])

    @rule(call=calls)
    def preview(self, call):
        self.settle(call, [self.start(call, False)], confirming=False)

    @rule(call=calls, at_once=st.integers(1, 3))
    def confirm(self, call, at_once):
        self.settle(call, [self.start(call, True) for _ in range(at_once)], confirming=True)

    @rule(call=calls, after=st.sampled_from([0.01, 0.1, 0.2]))
    def confirm_and_cancel(self, call, after):
        task = self.start(call, True)
        self.world.loop.call_later(after, task.cancel)
        self.settle(call, [task], confirming=True)

    @rule()
    def expire(self):
        self.world.wait(601)

    @rule()
    def swap_names(self):
        self.names = {"#eng": self.names["#ops"], "#ops": self.names["#eng"]}
        self.world.slack.rename(self.names["#ops"], "moving")
        for name, channel in self.names.items():
            self.world.slack.rename(channel, name[1:])

    @rule(method=st.sampled_from(["chat.postMessage", "conversations.info"]), wait=st.sampled_from([1, 40]))
    def throttle(self, method, wait):
        self.world.network.fail(method, "429", retry_after=wait)

    @rule(kind=st.sampled_from(["drop", "hang", "500"]), applied=st.booleans())
    def break_the_connection(self, kind, applied):
        self.world.network.fail("chat.postMessage", kind, applied=applied)

    @invariant()
    def every_message_is_accounted_for(self):
        assert sum(len(self.world.slack.messages(channel)) for channel in self.names.values()) == self.seen


TestWrites = Writes.TestCase
TestWrites.settings = settings(max_examples=80, stateful_step_count=40)
