"""Convex solids in 3D: how deep two of them lie in each other, or how far apart."""
