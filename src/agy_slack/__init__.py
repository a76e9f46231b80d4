"""Your Slack, for your AI client and your terminal."""

__version__ = "0.1.0"
