"""Colliders in 3D. Convex pairs go to the core; the rest are measured on their triangles."""
