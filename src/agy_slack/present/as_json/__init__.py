"""Records as JSON, for scripts."""
