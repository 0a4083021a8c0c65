"""What an edit in Blender tells the user afterwards."""

from ..core.edit.notes import Note, NoteGroup, Outcome

__all__ = ["LINKED", "SHEARED", "Note", "NoteGroup", "Outcome", "UnfitError"]

LINKED = "it is linked from a library. Make it local first"
SHEARED = "is now sheared under its parent, and an export would change its shape. Press Repair"


class UnfitError(Exception):
    """The way being tried cannot serve this object. The message completes "because …"."""
