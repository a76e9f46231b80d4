"""Writes as data: their steps, their text, and the gate that they all pass."""
