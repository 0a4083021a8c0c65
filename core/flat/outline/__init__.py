"""Outlines: fitting, merging and cutting into convex pieces."""
