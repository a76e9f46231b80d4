"""Slack's Web API: pacing, retries, paging and errors."""
