"""What an edit in Blender tells the user afterwards."""

from ..core.edit.notes import Note, NoteGroup, Outcome

__all__ = ["LINKED", "Note", "NoteGroup", "Outcome", "UnfitError"]

LINKED = "it is linked from a library; make it local first"


class UnfitError(Exception):
    """The way being tried cannot serve this object. The message completes "because …"."""
