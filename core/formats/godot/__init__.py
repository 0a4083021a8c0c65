"""Text scenes of Godot 3 and 4."""
