"""People and conversations as Slack lists them. Nothing here applies the rules, so only the services use it."""
