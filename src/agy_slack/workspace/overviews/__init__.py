"""Overviews of a window, a search and a person."""
