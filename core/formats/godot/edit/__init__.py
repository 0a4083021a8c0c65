"""Repair, Reflect and fixes, made in the text of a scene."""
