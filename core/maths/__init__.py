"""Matrices, rotations, reflections and tolerances."""
