"""Levels whose other parts follow one collection: create, update, check."""
