"""A strict, stateful Slack for the demo, the tests and the benchmarks."""
