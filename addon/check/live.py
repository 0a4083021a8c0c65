"""Keeping the last check current: handlers note what changed, and a timer rechecks just that.

No check writes to the scene or pushes an undo step.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import perf_counter
from typing import Any

import bpy
from bpy.app import handlers, timers
from bpy.types import Depsgraph, Scene

from ...core.check.report import FileReport
from ...core.collector import collector_paused
from ..access import current_layer, current_scene, has_settings, scene_settings
from ..derived.legacy import upgrade_records
from ..scene.colliders.options import options_of
from ..write.journal import Journal
from . import results
from .changes import Changes
from .drawing import Drawing
from .level import SceneLevel
from .whole import Whole

# Seconds between looks at hidden objects, whose changes Blender does not report.
_IDLE_INTERVAL = 0.5
_READING = ("space", "plane", "colliders")


def _is_live(scene: Scene) -> bool:
    return has_settings(scene) and scene_settings(scene).live


class Monitor:
    def __init__(self) -> None:
        self._paused = False
        self.forget()

    @property
    def level(self) -> SceneLevel | None:
        return results.latest.level

    def forget(self) -> None:
        results.latest.level = None
        self.out_of_date = False
        self._drawing: Drawing | None = None
        self._changes: Changes | None = None
        self._overrides: dict[str, tuple[Any, Any]] = {}
        self._scene = 0
        self._busy = False

    @property
    def drawing(self) -> Drawing | None:
        if self._drawing is None and self.level and self._scene == current_scene().session_uid:
            self._drawing = Drawing(self.level)
        return self._drawing if self._scene == current_scene().session_uid else None

    @property
    def overrides(self) -> dict[str, Any]:
        """Where the last check departed from the panel. That holds until the panel is changed."""
        settings = scene_settings()
        return {
            key: value
            for key, (value, was) in self._overrides.items()
            if getattr(settings, key) == was
        }

    def check(self, overrides: dict[str, Any] | None = None) -> SceneLevel:
        """A full check, which the list and the overlay then show. By default, as the last one."""
        if overrides is None and (whole := results.latest.whole):
            return whole.again()
        results.drop_whole()
        return self._check_pairs(overrides)

    @collector_paused()
    def _check_pairs(self, overrides: dict[str, Any] | None = None) -> SceneLevel:
        scene = current_scene()
        same_scope = overrides is None and self.level and self._scene == scene.session_uid
        scope = self.level.scope if same_scope and self.level else None
        overrides = self.overrides if overrides is None else overrides
        level = SceneLevel(options_of(scene, **overrides), scope)
        self.show(level, overrides)
        return level

    def show(self, level: SceneLevel, overrides: dict[str, Any]) -> None:
        """Makes a check of the scene's pairs, as it stands, the last one."""
        scene, was_out_of_date = current_scene(), self.out_of_date
        current_layer().update()  # Evaluating hidden objects must not count as a change.
        self.forget()
        results.latest.level = level
        self._remember(overrides)
        if _is_live(scene):
            self._changes = Changes()
        if results.latest.whole:  # Live keeps its overlay current, and leaves the list alone.
            self.out_of_date = was_out_of_date
        else:
            results.list_findings(level.findings())

    def show_whole(
        self,
        report: FileReport,
        level: SceneLevel,
        again: Callable[[], SceneLevel],
        is_imported: bool = False,
    ) -> None:
        """Likewise for Check Level."""
        current_layer().update()
        is_live = _is_live(current_scene())
        if not (is_live and self.level):
            self.forget()
            # Separate must see the same colliders.
            self._remember({} if is_imported else {k: getattr(level.asked, k) for k in _READING})
        self.out_of_date = False
        results.list_whole(
            Whole(report, level, again, is_live, current_scene().session_uid, is_imported)
        )

    def _remember(self, overrides: dict[str, Any]) -> None:
        scene = current_scene()
        self._scene = scene.session_uid
        self._overrides = {
            key: (value, getattr(scene_settings(scene), key)) for key, value in overrides.items()
        }

    def refresh(self, at_hidden: bool = True) -> None:
        """In live mode, rechecks what has changed. Otherwise notes whether anything has."""
        scene = current_scene()
        if self._paused:
            return
        if whole := results.latest.whole:
            if whole.scene != scene.session_uid or (_is_live(scene) and not whole.under_live):
                results.drop_whole()
                results.redraw()
            else:
                results.latest.whole = whole._replace(under_live=_is_live(scene))
        if self.level is None and not _is_live(scene):
            return
        current_layer().update()
        options = options_of(scene, **self.overrides)
        same_question = (
            self.level and options == self.level.asked and self._scene == scene.session_uid
        )
        if not _is_live(scene):
            self._changes = None
            if not same_question:
                self.invalidate()
        elif self.level is None or self._changes is None or not same_question:
            self._check_pairs()
            results.redraw()
        else:
            self._changes.look(at_hidden)
            if self._changes:
                self._update(self.level, self._changes)

    def _update(self, level: SceneLevel, changes: Changes) -> None:
        size = level.tracker.size
        try:
            with self.looking_away():  # Evaluating a hidden object sets off the handlers.
                gone, touched = level.update(*changes.take())
        except ReferenceError:  # Something was deleted since it was noted.
            self._check_pairs()
            return
        if level.is_guessed and level.tracker.size != size:  # It may have gained or lost depth.
            self._check_pairs()
            results.redraw()
            return
        if self._drawing:
            self._drawing.redo(gone, touched)
        if not results.latest.whole:
            results.list_findings(level.findings())
        results.redraw()

    @contextmanager
    def paused(self) -> Iterator[None]:
        """While other work is half done. Changes are still noted, and checked afterwards."""
        self._paused = True
        try:
            yield
        finally:
            self._paused = False

    @contextmanager
    def looking_away(self) -> Iterator[None]:
        """For what leaves the scene as it was."""
        self._busy = True
        try:
            yield
        finally:
            self._busy = False

    def note(self, depsgraph: Depsgraph, new_frame: bool) -> None:
        if self._busy:
            return
        if self._changes is not None:
            self._changes.note(depsgraph)
            if new_frame:
                self._changes.note_frame()
            if not results.latest.whole:
                return
        if results.latest.findings is not None and any(
            isinstance(update.id, bpy.types.Object | bpy.types.Collection)
            for update in depsgraph.updates
        ):
            self._mark_out_of_date()

    def drop_if_out_of_date(self) -> None:
        """Before another check adds to the list, which would else stay marked as out of date."""
        current_layer().update()
        results.drop_whole()
        if self.out_of_date:
            self.forget()
            results.latest.findings = None

    def invalidate(self) -> None:
        """Also lets go of every object, which undo may have freed."""
        self._changes = None
        self._mark_out_of_date()

    def _mark_out_of_date(self) -> None:
        if not self.out_of_date and results.latest.findings is not None:
            self.out_of_date = True
            results.redraw()


monitor = Monitor()


def _refresh_now() -> None:
    monitor.refresh(at_hidden=False)


def _refresh_when_idle() -> float:
    started = perf_counter()
    if not bpy.app.is_job_running("RENDER"):
        monitor.refresh()
    # Looking at thousands of hidden objects must not take more than a twentieth of the time.
    return min(max(_IDLE_INTERVAL, 20 * (perf_counter() - started)), 5.0)


def _noted(scene: Scene, depsgraph: Depsgraph | None, new_frame: bool) -> None:
    if depsgraph and depsgraph.mode == "VIEWPORT" and scene == bpy.context.scene:
        monitor.note(depsgraph, new_frame)
        if not bpy.app.background and _is_live(scene) and not timers.is_registered(_refresh_now):
            timers.register(_refresh_now)


@handlers.persistent
def _after_update(scene: Scene, depsgraph: Depsgraph | None = None) -> None:
    _noted(scene, depsgraph, new_frame=False)


@handlers.persistent
def _after_frame(scene: Scene, depsgraph: Depsgraph | None = None) -> None:
    _noted(scene, depsgraph, new_frame=True)


@handlers.persistent
def _before_undo(*_: Any) -> None:
    monitor.invalidate()


@handlers.persistent
def _around_load(*_: Any) -> None:
    monitor.forget()
    results.clear()


@handlers.persistent
def _after_load(*_: Any) -> None:
    upgrade_records(Journal())


_HANDLERS: tuple[tuple[Any, Any], ...] = (
    (handlers.depsgraph_update_post, _after_update),
    (handlers.frame_change_post, _after_frame),
    (handlers.undo_pre, _before_undo),
    (handlers.redo_pre, _before_undo),
    (handlers.load_pre, _around_load),
    (handlers.load_post, _around_load),
    (handlers.load_post, _after_load),
)


def register() -> None:
    for hooks, handler in _HANDLERS:
        hooks.append(handler)
    if not bpy.app.background:
        timers.register(_refresh_when_idle, first_interval=_IDLE_INTERVAL, persistent=True)


def unregister() -> None:
    for timer in (_refresh_now, _refresh_when_idle):
        if timers.is_registered(timer):
            timers.unregister(timer)
    for hooks, handler in _HANDLERS:
        if handler in hooks:
            hooks.remove(handler)
    monitor.forget()
    results.latest.clear()
