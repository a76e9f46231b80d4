"""What tools return: frozen, typed, and not yet put into words."""
