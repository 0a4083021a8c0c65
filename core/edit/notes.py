"""What an edit tells the user afterwards."""

from collections.abc import Iterable
from typing import NamedTuple


class Note(NamedTuple):
    name: str
    text: str
    """Follows the name. It is the same for every object with this cause."""
    warning: bool = True
    """False where the result is right, and the user need only know how it was reached."""
    detail: str = ""
    """What differs from object to object, such as a frame or a target's name."""


class NoteGroup(NamedTuple):
    """The notes of one cause."""

    notes: list[Note]

    @property
    def warning(self) -> bool:
        return self.notes[0].warning

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(note.name for note in self.notes))

    def message(self, most: int | None = None) -> str:
        """Names every object, or only the first `most`."""
        details = {name: [] for name in self.names}
        for note in filter(lambda note: note.detail, self.notes):
            details[note.name].append(note.detail)
        tails = {name: f" ({'; '.join(parts)})" * bool(parts) for name, parts in details.items()}
        first = self.notes[0]
        if len(tails) == 1:
            return f'"{first.name}" {first.text}{tails[first.name]}'
        listed = [f'"{name}"{tail}' for name, tail in tails.items()][:most]
        rest = f" and {len(tails) - len(listed):,} more" * (len(listed) < len(tails))
        return f"Each of {len(tails):,} objects {first.text}: {', '.join(listed)}{rest}"


class Outcome(NamedTuple):
    changed: int
    notes: list[Note]

    @property
    def groups(self) -> list[NoteGroup]:
        """Warnings first."""
        return [NoteGroup(notes) for notes in _by_cause(self.notes)]


def _by_cause(notes: Iterable[Note]) -> Iterable[list[Note]]:
    causes: dict[tuple[str, bool], list[Note]] = {}
    for note in sorted(set(notes), key=lambda note: (not note.warning, note)):
        causes.setdefault((note.text, note.warning), []).append(note)
    return causes.values()
