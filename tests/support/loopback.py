"""A fake Slack on a loopback port, for tests of the real transport and of whole processes."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager

from agy_slack.fake.http import serve_in_thread
from agy_slack.fake.network import Network
from agy_slack.fake.northstar import northstar

COMMAND = [sys.executable, "-m", "agy_slack"]


@contextmanager
def northstar_over_http(monkeypatch):
    """Points this process and its children at it, and yields its network."""
    slack, token = northstar()
    network = Network(slack)
    with serve_in_thread(network) as url:
        monkeypatch.setenv("SLACK_USER_TOKEN", token)
        monkeypatch.setenv("SLACK_MCP_API_URL", url)
        yield network


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


class RawServer:
    """`serve`, spoken to in bytes."""

    def __init__(self, *arguments, **environ):
        self.process = subprocess.Popen(
            [*COMMAND, "serve", *arguments], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=os.environ | environ
        )
        self.lines = []
        self._sent = 0

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        self.process.kill()
        self.process.__exit__(*failure)

    def send(self, method, params=None, *, notify=False):
        self._sent += 1
        frame = {"jsonrpc": "2.0", "method": method, "params": params or {}} | ({} if notify else {"id": self._sent})
        self.process.stdin.write(json.dumps(frame).encode() + b"\n")
        self.process.stdin.flush()

    def request(self, method, params=None):
        self.send(method, params)
        while True:
            self.lines.append(self.process.stdout.readline())
            if (reply := json.loads(self.lines[-1])).get("id") == self._sent:
                return reply

    def initialize(self):
        hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
        assert self.request("initialize", hello)["result"]["serverInfo"]["name"] == "agy-slack"
        self.send("notifications/initialized", notify=True)
        return self

    def call(self, tool, /, **arguments):
        return self.request("tools/call", {"name": f"slack_{tool}", "arguments": arguments})["result"]["content"][0][
            "text"
        ]
