"""Edits to a scene. Each is all or nothing, and says which objects it could not serve."""
