"""Records to Markdown, JSON or a screen. Nothing else puts a result into words."""
