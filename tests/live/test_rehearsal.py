import os
import subprocess
import sys
from pathlib import Path


def test_the_live_test_passes_on_the_fake_and_leaves_nothing_behind(network):
    slack = network.slack
    channel = slack.add_channel("scratch", ["U0SAM"])
    before = slack.post(channel, "U0SAM", "was here before")
    live = {
        "TOKEN": os.environ["SLACK_USER_TOKEN"],
        "API_URL": os.environ["SLACK_MCP_API_URL"],
        "CHANNEL": channel,
        "WAIT": "0",
    }
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-m", "live", "-s", "-p", "no:cacheprovider", str(Path(__file__).parent)],
        env=os.environ | {f"AGY_SLACK_LIVE_{name}": value for name, value in live.items()},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout
    assert done.stdout.count("FINDING") == 16
    assert [message["ts"] for message in slack.messages(channel)] == [before]
