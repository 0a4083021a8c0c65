"""Flag overlaps, and mark, accept or fix colliders."""

from typing import Any

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy.types import Context

from ...core.errors import SpiritLevelError
from ...core.output_files import FileKind, check_output, write_text
from ...core.reports.plain import counted, json_report, summary
from .. import choices, results
from ..access import collider_settings, current_scene, editable_collider_settings, scene_settings
from ..colliders.fixes import separate_objects, surplus_duplicates
from ..colliders.level import NO_COLLIDERS, Level
from ..colliders.marks import Marks
from ..colliders.rules import accept, forget_deleted, options_of
from ..live import monitor
from ..scene.geometry import MESH_LIKE
from ..scene.relations import is_linked, with_instanced
from ..scene.selection import select_only
from ..settings import MAX_LAYERS
from .base import (
    FRESH,
    BaseOperator,
    EditsSelection,
    UsesFile,
    cursor_progress,
    has_selection,
    in_object_mode,
    refuse,
)


class FlagOverlaps(UsesFile, BaseOperator):
    """Find, select and list colliders that overlap, and audit the transforms"""

    bl_idname = "spirit_level.flag_overlaps"
    bl_label = "Flag Overlaps"
    bl_options = {"UNDO"}
    default_name = "report.json"

    plane: choices.plane(options=FRESH)
    colliders: choices.colliders(options=FRESH)
    tolerance: choices.tolerance(options=FRESH)
    panel_defaults = {key: key for key in ("plane", "colliders", "tolerance")}

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        return "Check the level and save the report as JSON" if properties.browse else ""

    def run(self, context: Context) -> None:
        if self.filepath:
            check_output(self.path, FileKind.REPORT)
        forget_deleted(current_scene())
        settings = scene_settings()
        arguments = {key: getattr(self, key) for key in self.panel_defaults}
        overrides = {
            key: value for key, value in arguments.items() if value != getattr(settings, key)
        }
        with cursor_progress(context) as progress:
            report = monitor.check(overrides, progress).report(bpy.data.filepath)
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
        self.say("WARNING" if report.findings or report.error else "INFO", summary(report))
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
        return has_selection(cls, context)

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


class Separate(EditsSelection):
    """Move the selected colliders out of overlap by the shortest moves"""

    bl_idname = "spirit_level.separate"
    bl_label = "Separate"

    def run(self, context: Context) -> None:
        options = options_of(current_scene(), **monitor.overrides)
        # Moving into an unselected neighbour would only make a new overlap.
        level = Level(
            options._replace(colliders="ALL") if options.colliders == "SELECTED" else options
        )
        if level.has_no_colliders:
            raise SpiritLevelError(NO_COLLIDERS)
        with cursor_progress(context):
            outcome = separate_objects(context.selected_objects, level)
        monitor.check()
        self.tell("Moved", outcome)


class SelectDuplicates(BaseOperator):
    """Select colliders stacked exactly on another, leaving one of each stack unselected"""

    bl_idname = "spirit_level.select_duplicates"
    bl_label = "Select Duplicates"
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return in_object_mode(cls, context)

    def run(self, context: Context) -> None:
        level = monitor.check()
        names = surplus_duplicates(level)
        hidden = len(names) - len(select_only(context, names))
        message = f"selected {counted(len(names) - hidden, 'duplicate')}"
        if hidden:
            self.say("WARNING", f"{message}; {hidden} more are hidden")
        else:
            self.say("WARNING" if level.error() else "INFO", level.error() or message)


class AcceptPair(BaseOperator):
    """Stop flagging this pair. That is saved in the file, and holds on the command line too"""

    bl_idname = "spirit_level.accept_pair"
    bl_label = "Accept"
    bl_options = {"UNDO"}

    first: StringProperty(
        name="First",
        description="An object's name. Left out, the pair is the active finding's",
        options=FRESH,
    )
    second: StringProperty(name="Second", description="The other object's name", options=FRESH)

    def run(self, context: Context) -> None:
        names = (self.first, self.second)
        if not self.first:
            finding = results.active_row(results.latest.listed, results.lists().active_finding)
            if not (finding and finding.pair):
                raise SpiritLevelError("choose an overlap or a gap in the list first")
            names = finding.objects
        for name in names:
            if name not in current_scene().objects:
                raise SpiritLevelError(f'the scene has no object called "{name}"; check again')
        accept(current_scene(), *(current_scene().objects[name] for name in names))
        if monitor.level:
            monitor.check()


class RemoveAcceptedPair(BaseOperator):
    """Flag this pair again"""

    bl_idname = "spirit_level.remove_accepted_pair"
    bl_label = "Remove Accepted Pair"
    bl_options = {"UNDO", "INTERNAL"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        settings = scene_settings()
        return 0 <= settings.active_accepted < len(settings.accepted) or refuse(
            cls, "No pair is chosen"
        )

    def run(self, context: Context) -> None:
        settings = scene_settings()
        settings.accepted.remove(settings.active_accepted)
        settings.active_accepted = max(0, settings.active_accepted - 1)


class AddLayer(BaseOperator):
    """Add a collider layer"""

    bl_idname = "spirit_level.add_layer"
    bl_label = "Add Layer"
    bl_options = {"UNDO"}

    name: StringProperty(
        name="Name", description="The new layer's name", default="Layer", options=FRESH
    )

    @classmethod
    def poll(cls, context: Context) -> bool:
        room = len(scene_settings().layers) < MAX_LAYERS - 1
        return room or refuse(cls, f"There can be {MAX_LAYERS} layers at most")

    def run(self, context: Context) -> None:
        settings = scene_settings()
        number = min(set(range(1, MAX_LAYERS)) - {layer.number for layer in settings.layers})
        layer = settings.layers.add()
        layer.number, layer.name = (
            number,
            self.properties.name if self.given("name") else f"Layer {number}",
        )
        settings.active_layer = len(settings.layers) - 1


class RemoveLayer(BaseOperator):
    """Remove this layer, and put its objects on the default one"""

    bl_idname = "spirit_level.remove_layer"
    bl_label = "Remove Layer"
    bl_options = {"UNDO", "INTERNAL"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        settings = scene_settings()
        return 0 <= settings.active_layer < len(settings.layers) or refuse(
            cls, "No layer is chosen"
        )

    def run(self, context: Context) -> None:
        settings = scene_settings()
        number = settings.layers[settings.active_layer].number
        settings.layers.remove(settings.active_layer)
        settings.active_layer = max(0, settings.active_layer - 1)
        # The next layer to be added takes this number, and must not inherit its past.
        for layer in settings.layers:
            layer.may_overlap[number] = False
        # Layers are a scene's own, so only what belongs to other scenes alone keeps the number.
        others = (scene for scene in bpy.data.scenes if scene != current_scene())
        foreign = {obj for scene in others for obj in scene.objects} - with_instanced(
            current_scene().objects
        )
        for obj in bpy.data.objects:
            if collider_settings(obj).layer_number == number and not (
                obj in foreign or is_linked(obj)
            ):
                editable_collider_settings(obj).layer_number = 0


CLASSES = (
    FlagOverlaps,
    MarkColliders,
    Separate,
    SelectDuplicates,
    AcceptPair,
    RemoveAcceptedPair,
    AddLayer,
    RemoveLayer,
)
