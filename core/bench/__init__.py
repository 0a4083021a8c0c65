"""Timing the maths: seeded cases, and a runner that works in slices."""
