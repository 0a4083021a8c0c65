"""glTF files, edited in place of a trip through Blender."""
