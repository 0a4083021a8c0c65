"""The outlines and pieces that an export for an engine would write, as lines for the overlay."""

from time import perf_counter

from bpy.app import timers

from ...core.errors import SpiritLevelError
from ...core.flat.shapes import parts_of
from ...core.formats.conversion import in_units
from ...core.formats.export import prepared
from ...core.formats.writing import WriteOptions
from ...core.maths.linalg import Vec3
from ...core.scene.scene import Scene
from ...core.wording import counted
from ..access import scene_settings
from ..check import results
from ..check.level import SceneLevel
from ..check.live import monitor
from ..check.wireframes import outline_of

# Seconds. A preview that takes longer than the first waits for the scene to rest for the second.
_QUICK, _REST = 0.03, 0.4


class Preview:
    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        _cancel_timer()
        self.summary = ""
        self._lines: list[Vec3] = []
        self._asked: tuple[object, WriteOptions | None] = (None, None)
        self._pending: tuple[SceneLevel, WriteOptions] | None = None
        self._cost = 0.0

    @property
    def is_shown(self) -> bool:
        level = monitor.level
        return bool(scene_settings().show_export and level and level.options.space == "FLAT")

    def lines(self) -> list[Vec3]:
        """Two points to a line, in a list that stays the same object until they change."""
        settings, level = scene_settings(), monitor.level
        if not (level and self.is_shown):
            if self._asked[1]:
                self.forget()
            return self._lines
        options = WriteOptions(settings.pixel_scale, settings.merge, settings.convex)
        # Every check, whole or partial, makes a new list of findings.
        state = results.latest.findings
        if state is not self._asked[0] or options != self._asked[1]:
            self._asked = state, options
            _cancel_timer()
            is_quick = self._cost <= _QUICK
            self._pending = level, options
            if is_quick:
                self.work_out()
            timers.register(_catch_up, first_interval=0 if is_quick else _REST)
        return self._lines

    def work_out(self) -> None:
        if not self._pending:
            return
        (level, options), self._pending, started = self._pending, None, perf_counter()
        shown = level.without_helpers() if level.scope is None else level.tracker.colliders
        whole = Scene(shown, level.options.rules)
        try:
            colliders = in_units(prepared(whole, options, for_engine=True), options.scale).colliders
        except SpiritLevelError as error:
            self._lines, self.summary = [], f"No preview: {error}"
            return
        self._lines = [end for c in colliders for end in outline_of(c, level.options.axes)[0]]
        shapes = sum(len(parts_of(collider.shape)) for collider in colliders)
        self.summary = f"{counted(len(whole.colliders), 'collider')} as {counted(shapes, 'shape')}"
        self._cost = perf_counter() - started


def _catch_up() -> None:
    """The panel, which shows the summary, may have been drawn before the overlay."""
    preview.work_out()
    results.redraw()


def _cancel_timer() -> None:
    if timers.is_registered(_catch_up):
        timers.unregister(_catch_up)


preview = Preview()
