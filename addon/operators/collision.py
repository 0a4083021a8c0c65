"""Flag overlaps, and mark colliders."""

from typing import Any

import bpy
from bpy.props import BoolProperty
from bpy.types import Context

from ...core.collector import collector_paused
from ...core.errors import SpiritLevelError
from ...core.formats.output_files import FileKind, check_output, write_text
from ...core.progress import Steps, portion
from ...core.reports.plain import json_report, summary
from ...core.wording import counted
from ..access import collider_settings, current_scene, editable_collider_settings, scene_settings
from ..check import results
from ..check.level import SceneLevel
from ..check.live import monitor
from ..scene.colliders.marks import Marks
from ..scene.colliders.options import options_of
from ..scene.geometry import MESH_LIKE
from ..scene.selection import select_only
from ..settings import choices
from ..write.accepted import forget_deleted
from .base import FRESH, BaseOperator, UsesFile, has_selection
from .long_running import LongRunning


class FlagOverlaps(UsesFile, LongRunning):
    """List and select every pair of colliders that overlap, whether or not that does harm"""

    bl_idname = "spirit_level.flag_overlaps"
    bl_label = "Flag Overlaps"
    bl_options = {"UNDO"}
    default_name = "report.json"
    shows_findings = True

    space: choices.space(options=FRESH)
    plane: choices.plane(options=FRESH)
    colliders: choices.colliders(options=FRESH)
    tolerance: choices.tolerance(options=FRESH)
    remember: BoolProperty(
        description="Make the colliders given the panel's setting", options={"SKIP_SAVE", "HIDDEN"}
    )
    panel_defaults = {key: key for key in ("space", "plane", "colliders", "tolerance")}

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        return "Flag overlaps and save the report as JSON" if properties.browse else ""

    def steps(self, context: Context) -> Steps[None]:
        """Only looks, so that Esc leaves the settings, the selection and the last check alone."""
        if self.filepath:
            check_output(self.path, FileKind.REPORT)
        forget_deleted(current_scene())
        options = options_of(current_scene(), **self._overrides())
        level = yield from portion(SceneLevel.read(options), 0, 0.5)
        yield from portion(level.check(), 0.5, 1)
        self._level = level

    def _overrides(self) -> dict[str, Any]:
        settings = scene_settings()
        arguments = {key: getattr(self, key) for key in self.panel_defaults}
        return {key: value for key, value in arguments.items() if value != getattr(settings, key)}

    @collector_paused()
    def run(self, context: Context) -> None:
        super().run(context)
        if self.remember:
            scene_settings().colliders = self.colliders
        results.deactivate()
        results.drop_whole()
        monitor.show(self._level, self._overrides())
        report = self._level.report(bpy.data.filepath)
        if self.filepath:
            write_text(self.path, json_report([report]), FileKind.REPORT)
        if offenders := [
            name for f in report.findings if f.code == "overlap" for name in f.objects
        ]:
            select_only(context, offenders)
        elif not report.has_no_colliders and self.colliders != "SELECTED":
            select_only(context, ())
        for warning in report.warnings:
            self.say("WARNING", warning)
        verdict = summary(report)
        if self._level.is_guessed and not report.has_no_colliders:
            verdict += f". Checked in {self._level.layout.label}"
        self.say("WARNING" if report.findings or report.error else "INFO", verdict)
        if report.error:
            self.say("WARNING", report.error)


class MarkColliders(BaseOperator):
    """Mark the selected objects as colliders, or unmark them if they all are"""

    bl_idname = "spirit_level.mark_colliders"
    bl_label = "Mark or Unmark Colliders"
    bl_options = {"UNDO"}

    mark: BoolProperty(
        name="Mark", description="Mark rather than unmark. Left out, it toggles", options=FRESH
    )

    @classmethod
    def poll(cls, context: Context) -> bool:
        return has_selection(cls)

    def run(self, context: Context) -> None:
        marks = Marks()
        objects = [
            o for o in context.selected_objects if not o.library and o.type in (*MESH_LIKE, "EMPTY")
        ]
        if not objects:
            raise SpiritLevelError(
                "nothing selected can be marked: it is linked, or has no geometry"
            )
        mark = self.mark if self.given("mark") else not all(map(marks.shape_of, objects))
        for obj in objects:
            settings = editable_collider_settings(obj)
            if bool(marks.shape_of(obj)) != mark:
                settings.shape = "AUTO"
                # Its name or collection may say otherwise, and must then be overruled.
                if bool(marks.shape_of(obj)) != mark:
                    settings.shape = "OUTLINE" if mark else "NONE"
        self.say("INFO", f"{'Marked' if mark else 'Unmarked'} {counted(len(objects), 'object')}")


class MarkFixed(BaseOperator):
    """Keep Separate from moving the selected objects, or let it again if none can be moved"""

    bl_idname = "spirit_level.mark_fixed"
    bl_label = "Mark or Unmark Fixed"
    bl_options = {"UNDO"}

    fixed: BoolProperty(name="Fixed", description="Left out, it toggles", options=FRESH)

    @classmethod
    def poll(cls, context: Context) -> bool:
        return has_selection(cls)

    def run(self, context: Context) -> None:
        objects = [obj for obj in context.selected_objects if not obj.library]
        all_are = all(collider_settings(obj).fixed for obj in objects)
        fixed = self.fixed if self.given("fixed") else not all_are
        for obj in objects:
            editable_collider_settings(obj).fixed = fixed
        verb = "Marked" if fixed else "Unmarked"
        self.say("INFO", f"{verb} {counted(len(objects), 'object')} as fixed")


CLASSES = (FlagOverlaps, MarkColliders, MarkFixed)
