"""Transforms in each engine's terms: its axes, its inspector's numbers and its texts."""
