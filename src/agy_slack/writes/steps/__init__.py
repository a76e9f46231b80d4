"""The kinds of write. A step holds all that its preview shows, and all that it will send."""
