"""Solids made of Blender's meshes."""
