"""What an edit tells the user afterwards."""

from typing import NamedTuple

LINKED = "it is linked from a library; make it local first"


class Note(NamedTuple):
    name: str
    reason: str
    warning: bool = True
    """False where the result is right, and the user need only know how it was reached."""

    @property
    def message(self) -> str:
        return f'"{self.name}" {self.reason}'


class Outcome(NamedTuple):
    changed: int
    notes: list[Note]


class UnfitError(Exception):
    """The way being tried cannot serve this object. The message completes "because …"."""
