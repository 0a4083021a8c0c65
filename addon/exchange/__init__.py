"""Colliders on their way from and to the files of level editors and engines."""
