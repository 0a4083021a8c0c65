"""What edits share, whether they change Blender's scene or a file."""
