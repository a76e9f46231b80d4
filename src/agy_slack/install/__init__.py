"""Puts the server into AI clients' configs, and proves that it starts from there."""
