"""Solids in 3D: convex ones, and meshes."""
