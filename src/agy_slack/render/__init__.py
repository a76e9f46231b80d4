"""Pure functions from Slack's shapes to compact Markdown."""
