"""Changing Blender's data, always through a journal that can take the change back."""
