"""What the Symmetry panel says of a source. Reading a large one is slow, so a timer does it."""

from collections.abc import Callable
from time import perf_counter
from typing import NamedTuple

import bpy
from bpy.app import handlers, timers
from bpy.types import Collection, Scene

from ....core.errors import SpiritLevelError
from ...access import is_source, window_manager
from ...notes import Note
from .source_changes import SourceChanges
from .sources import sources_in

# Seconds from a redraw to the next look, and how many times a look's length must pass too.
_DELAY, _RESTS = 0.2, 5
# Seconds. A look that takes longer would be felt, and is made only when Blender reports a change.
_UNNOTICED = 0.05
_FOREIGN = "was last updated in another version of Blender or Spirit Level; update its copies"


class Status(NamedTuple):
    out_of_date: int = 0
    """How many source objects have changes that their copies lack."""
    is_current: bool = True
    conflicts: tuple[Note, ...] = ()
    error: str = ""


def status_of(source: Collection) -> Status:
    try:
        changes = SourceChanges(source)
        changes.count_sharing_as_changed()
    except SpiritLevelError as error:
        return Status(error=str(error))
    return Status(len(changes.outdated_names), changes.is_current, tuple(changes.conflict_notes()))


class Outdated(NamedTuple):
    source: Collection
    names: list[str]
    """Of the objects with changes that their copies lack, deleted ones too. Empty if only
    collections have changed."""
    error: str = ""
    """Why it cannot be told, as when the source's record is damaged."""


def outdated_sources(scene: Scene) -> list[Outdated]:
    """The sources whose copies are out of date. It changes nothing."""
    found = []
    for source in sources_in(scene.collection):
        try:
            changes = SourceChanges(source)
        except SpiritLevelError as error:
            found.append(Outdated(source, [], str(error)))
            continue
        if changes.ledger.is_foreign:
            found.append(Outdated(source, [], f'"{source.name}" {_FOREIGN}'))
        elif not changes.is_current:
            found.append(Outdated(source, changes.outdated_names))
    return found


class Watch:
    """Blender redraws the sidebar after any change, and each redraw asks for another look."""

    def __init__(self, redraw: Callable[[], None]) -> None:
        self._redraw, self._look_soon = redraw, self._look  # A timer is known by its object.
        self._name, self._status, self._cost, self._has_changed = "", Status(), 0.0, True

    def status(self, source: Collection) -> Status:
        """As of the last look."""
        if source.name != self._name:
            self._name, self._status, self._cost, self._has_changed = (
                source.name,
                Status(),
                0.0,
                True,
            )
        if self._note_change not in handlers.depsgraph_update_post:
            # Opening a file drops the handler, so what was seen before it counts for nothing.
            handlers.depsgraph_update_post.append(self._note_change)
            self._has_changed = True
        is_due = self._has_changed or self._cost < _UNNOTICED
        if is_due and not timers.is_registered(self._look_soon):
            timers.register(self._look_soon, first_interval=max(_DELAY, _RESTS * self._cost))
        return self._status

    def stop(self) -> None:
        """Also forgets the last look, which an update has outdated."""
        self._name = ""
        if timers.is_registered(self._look_soon):
            timers.unregister(self._look_soon)
        if self._note_change in handlers.depsgraph_update_post:
            handlers.depsgraph_update_post.remove(self._note_change)

    def _note_change(self, *_: object) -> None:
        self._has_changed = True

    def _look(self) -> float | None:
        source, started = bpy.data.collections.get(self._name), perf_counter()
        if source is None or not is_source(source):
            return None
        if _is_busy():
            return _DELAY
        status = status_of(source)
        self._cost, self._has_changed = perf_counter() - started, False
        if status != self._status:
            self._status = status
            self._redraw()
        return None


def _is_busy() -> bool:
    """With a render, with a drag, or with an edit of ours that is half done."""
    running = (o.bl_idname for window in window_manager().windows for o in window.modal_operators)
    is_editing = any(name.startswith(("TRANSFORM_OT", "SPIRIT_LEVEL_OT")) for name in running)
    return is_editing or bool(bpy.app.is_job_running("RENDER"))
