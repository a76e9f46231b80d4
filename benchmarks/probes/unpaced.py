"""`agy-slack` without its own rate limiter, which would spread 200,000 people over ten minutes."""

from agy_slack.cli.main import main
from agy_slack.slack.methods import ALL_READS

ALL_READS.update(dict.fromkeys(ALL_READS, 1_000_000))
main()
