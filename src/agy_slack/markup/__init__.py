"""Slack's shapes and Markdown, both ways. Pure functions."""
