"""What the user missed. Slack has no call for it, so search finds the activity and read markers confirm it."""
