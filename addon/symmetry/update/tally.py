"""What the parts of one update have done."""

from dataclasses import dataclass, field

from bpy.types import ID, Object

from ...notes import Note


@dataclass
class Tally:
    added: set[Object] = field(default_factory=set)
    changed: set[Object] = field(default_factory=set)
    failed: set[str] = field(default_factory=set)
    """The sources that got no image."""
    made: set[ID] = field(default_factory=set)
    spare: set[ID] = field(default_factory=set)
    """Blocks of ours that are to go unless something uses them."""
    successors: dict[ID, ID] = field(default_factory=dict)
    """For a copy's former prefab or action, what it has now."""
    former_data: dict[tuple[int, str], ID | None] = field(default_factory=dict)
    """By turn and source, for each copy that was served: the data of its own that it had."""
    notes: list[Note] = field(default_factory=list)
    edit_notes: list[tuple[Object, Note]] = field(default_factory=list)
    """Each with its copy, which has no final name yet."""
