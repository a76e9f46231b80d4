"""One signed-in workspace, read within the user's rules."""
