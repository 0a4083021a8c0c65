"""What the Symmetry panel says of a source. Reading a large one is slow, so a timer does it."""

from collections.abc import Callable
from time import perf_counter
from typing import NamedTuple

import bpy
from bpy.app import timers
from bpy.types import Collection

from ...core.errors import SpiritLevelError
from ..access import is_source
from ..notes import Note
from .survey import Survey

# Seconds from a redraw to the next look, and how many times a look's length must pass too.
_DELAY, _RESTS = 0.2, 20


class Status(NamedTuple):
    out_of_date: int = 0
    """How many source objects have changes that their copies lack."""
    is_current: bool = True
    conflicts: tuple[Note, ...] = ()
    error: str = ""


def status_of(source: Collection) -> Status:
    try:
        survey = Survey(source)
    except SpiritLevelError as error:
        return Status(error=str(error))
    return Status(survey.out_of_date, survey.is_current, tuple(survey.conflict_notes()))


class Watch:
    """Blender redraws the sidebar after any change, and each redraw asks for another look."""

    def __init__(self, redraw: Callable[[], None]) -> None:
        self._redraw, self._look_soon = redraw, self._look  # A timer is known by its object.
        self._name, self._status, self._rest_until = "", Status(), 0.0

    def status(self, source: Collection) -> Status:
        """As of the last look."""
        if source.name != self._name:
            self._name, self._status, self._rest_until = source.name, Status(), 0.0
        if not timers.is_registered(self._look_soon):
            delay = max(_DELAY, self._rest_until - perf_counter())
            timers.register(self._look_soon, first_interval=delay)
        return self._status

    def stop(self) -> None:
        """Also forgets the last look, which an update has outdated."""
        self._name = ""
        if timers.is_registered(self._look_soon):
            timers.unregister(self._look_soon)

    def _look(self) -> None:
        source, started = bpy.data.collections.get(self._name), perf_counter()
        if source is None or not is_source(source) or bpy.app.is_job_running("RENDER"):
            return
        status = status_of(source)
        self._rest_until = perf_counter() + min(_RESTS * (perf_counter() - started), 10.0)
        if status != self._status:
            self._status = status
            self._redraw()
