"""What each kind of record says, as an outline that both Markdown and the screen draw."""
