"""Measures agy-slack against a simulated Slack. docs/performance.md has the method and the results."""
