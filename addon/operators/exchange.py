"""Import and export colliders: from the File menu, by drag and drop, and from a collection."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Context, Event, FileHandler

from ...core.edit.notes import Note, Outcome
from ...core.errors import SpiritLevelError
from ...core.formats.export import WRITERS, export_summary, export_warnings, exported, writer_for
from ...core.formats.output_files import write_together
from ...core.formats.table import LEVEL_SUFFIXES
from ...core.formats.writing import WriteOptions
from ...core.progress import Steps, portion
from ...core.wording import counted
from ..access import current_area, present, scene_settings, window_manager
from ..check import results
from ..check.live import monitor
from ..exchange.exporting import level_to_export, likely_colliders, likely_plane
from ..exchange.importing import import_level, import_solids, level_to_import, likely_layers
from ..exchange.preview import preview
from ..scene.selection import select_only
from ..settings import choices
from ..units import as_typed
from .base import FRESH, BaseOperator, UsesFile, in_object_mode
from .check_level import check_and_list
from .long_running import LongRunning

# What a dialog offers where the scene has no scale yet. It is Unity's default.
_USUAL_SCALE = 100
_REMEMBERED = {"scale": "pixel_scale", "merge": "merge", "convex": "convex", "godot": "godot"}


class _Exchange(UsesFile, LongRunning):
    scale: choices.pixel_scale(options=FRESH)
    plane: choices.plane(options=FRESH)

    def offer_scale(self) -> None:
        if not (self.given("scale") or scene_settings().is_property_set("pixel_scale")):
            self.scale = _USUAL_SCALE

    def form(self) -> Any:
        layout = present(self.layout)
        layout.use_property_split, layout.use_property_decorate = True, False
        return layout


class ImportColliders(_Exchange):
    """Import the colliders of a Tiled map, a Godot scene or a collider list"""

    bl_idname = "spirit_level.import_colliders"
    bl_label = "Import Colliders"
    bl_options = {"REGISTER", "UNDO"}

    layers: StringProperty(
        name="Layers",
        description="Only these layers collide, and in Tiled their plain tiles too. "
        "Commas part the names, and * and ? are wildcards. Empty takes all",
        options=FRESH,
    )
    panel_defaults = {"scale": "pixel_scale", "plane": "plane"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return in_object_mode(cls)

    def invoke(self, context: Context, event: Event) -> set[Any]:
        self.offer_scale()
        if not self.filepath:
            self.filter_glob = ";".join(f"*{suffix}" for suffix in LEVEL_SUFFIXES)
            return self.ask_for_file(context)
        self.take_defaults(context)  # The file was dropped.
        try:
            self.layers = likely_layers(self.path, self.layers)
        except SpiritLevelError:
            return self.execute(context)  # Running it reports the cause.
        return window_manager().invoke_props_dialog(
            self, title=self.path.name, confirm_text="Import"
        )

    def draw(self, context: Context) -> None:
        layout = self.form()
        layout.prop(self, "scale")
        layout.prop(self, "plane")
        layout.prop(self, "layers")

    def steps(self, context: Context) -> Steps[None]:
        path = _named(self)
        try:
            level = level_to_import(path, self.layers)
            if level.is_solid:
                (objects, notes), report, arrived = yield from import_solids(level, path)
                results.deactivate()
                monitor.show_whole(report, arrived, check_and_list, is_imported=True)
            else:
                plane = "XY" if self.plane == "AUTO" else self.plane
                objects, notes = yield from import_level(level, path.stem, self.scale, plane)
        except SpiritLevelError as error:
            raise SpiritLevelError(f"cannot import {path.name}: {error}") from None
        select_only(context, [obj.name for obj in objects])
        if monitor.level and not level.is_solid:
            monitor.invalidate()
        for warning in level.warnings:
            self.say("WARNING", warning)
        summary = f"Imported {counted(len(level.colliders), 'collider')} from {path.name}"
        if level.y_down:
            summary += f", at {self.scale:g} pixels per unit"
        self.tell("Imported", Outcome(len(objects), notes), summary)


class ExportColliders(_Exchange):
    """Write the colliders as a Godot scene, a Tiled map or a collider list"""

    bl_idname = "spirit_level.export_colliders"
    bl_label = "Export Colliders"
    suffixes = tuple(WRITERS)

    colliders: choices.colliders(name="Objects", options=FRESH)
    merge: choices.merge(options=FRESH)
    convex: choices.convex(options=FRESH)
    godot: choices.godot(options=FRESH)
    overwrite: BoolProperty(
        name="Replace Other Work",
        description="Also replace a scene or map that was made or edited in Godot or Tiled",
        options=FRESH,
    )
    collection: StringProperty(
        description="Export only this collection", options={"SKIP_SAVE", "HIDDEN"}
    )
    suffix: EnumProperty(
        name="Format",
        description="In the file browser, the suffix that the name gets",
        items=(
            (".tscn", "Godot Scene", "Bodies and areas with their shapes"),
            (".tmx", "Tiled Map", "An object layer for each layer"),
            (".json", "Collider List", "Shapes in the scene's own units and axes"),
        ),
    )
    panel_defaults = _REMEMBERED | {"plane": "plane", "colliders": "colliders"}
    _suffix_shown = ""

    def invoke(self, context: Context, event: Event) -> set[Any]:
        self.offer_scale()
        if not self.given("plane"):
            self.plane = likely_plane()
        self.take_defaults(context)
        try:
            self.colliders = likely_colliders(self.plane, self.colliders, self.collection)
        except SpiritLevelError as error:
            self.say("WARNING", str(error))
            return {"CANCELLED"}
        self.default_name = (Path(bpy.data.filepath).stem or "level") + f"_colliders{self.suffix}"
        self.filter_glob = ";".join(f"*{suffix}" for suffix in self.suffixes)
        self._suffix_shown = self.suffix
        return self.ask_for_file(context)

    def check(self, context: Context) -> bool:
        """Keeps the format and the name's suffix in step, following the one that was changed."""
        before, typed = (self.filepath, self.suffix), Path(self.filepath).suffix.lower()
        if typed in self.suffixes and self.suffix == self._suffix_shown:
            self.suffix = typed
        elif typed != self.suffix and Path(self.filepath).name:
            stem = self.filepath[: -len(typed)] if typed in self.suffixes else self.filepath
            self.filepath = stem + self.suffix
        self._suffix_shown = self.suffix
        return before != (self.filepath, self.suffix)

    def draw(self, context: Context) -> None:
        layout, area = self.form(), current_area()
        suffix = Path(self.filepath).suffix.lower()
        if area and area.type == "FILE_BROWSER":
            layout.prop(self, "suffix")

        def option(key: str, active: bool = True, **looks: Any) -> None:
            """A collection's exporter leaves its arguments out, and so uses the scene's."""
            row = layout.row()
            row.active = active
            owner = (self, key) if self.given(key) else (scene_settings(), self.panel_defaults[key])
            row.prop(*owner, **looks)

        option("godot", suffix == ".tscn", text="Version")
        option("colliders", text="Objects")
        option("plane")
        option("scale", suffix != ".json")
        option("merge")
        option("convex")
        layout.prop(self, "overwrite")

    def steps(self, context: Context) -> Steps[None]:
        path = _named(self)
        writer = writer_for(path, self.overwrite)
        reading = level_to_export(self.plane, self.colliders, self.collection)
        level = yield from portion(reading, 0, 0.5)
        source = Path(bpy.data.filepath).name
        scale = as_typed(self.scale)
        options = WriteOptions(scale, self.merge, self.convex, int(self.godot), source)
        written = exported(level, writer, options)
        yield 0.99
        write_together({path: written.text})
        if present(self.options).is_invoke:
            for key, setting in _REMEMBERED.items():
                setattr(scene_settings(), setting, getattr(self, key))
        left_out = [Note(f.objects[0], "is left out", detail=f.message) for f in level.problems]
        summary = export_summary(level, written, path.name)
        if writer.for_engine:
            summary += f", at {scale:g} pixels per unit"
        self.tell("Wrote", Outcome(len(level.colliders), written.notes + left_out), summary)
        for warning in (*level.warnings, *export_warnings(level, writer, options)):
            self.say("WARNING", f"{summary}, but {warning}")


class PreviewExport(BaseOperator):
    """Draw the merged outlines and the pieces that an export writes, or stop drawing them"""

    bl_idname = "spirit_level.preview_export"
    bl_label = "Preview"
    bl_options = {"INTERNAL"}

    def run(self, context: Context) -> None:
        settings = scene_settings()
        settings.show_export = not preview.is_shown
        if settings.show_export:
            settings.show_overlay = True
            monitor.check(monitor.overrides | {"space": "FLAT"})


def _named(operator: UsesFile) -> Path:
    if not operator.filepath:
        raise SpiritLevelError("no file is named; give a filepath")
    return operator.path


class _LevelFiles(FileHandler):
    """Each format has its own, as a collection's exporter takes its suffix from there."""

    bl_import_operator = ImportColliders.bl_idname
    bl_export_operator = ExportColliders.bl_idname

    @classmethod
    def poll_drop(cls, context: Context) -> bool:
        area = current_area()
        return area is not None and area.type in ("VIEW_3D", "OUTLINER")


class SPIRIT_LEVEL_FH_godot(_LevelFiles):
    bl_label = "Colliders: Godot Scene"
    bl_file_extensions = ".tscn"


class SPIRIT_LEVEL_FH_tiled(_LevelFiles):
    bl_label = "Colliders: Tiled Map"
    bl_file_extensions = ".tmx;.tmj"


class SPIRIT_LEVEL_FH_list(_LevelFiles):
    bl_label = "Colliders: List"
    bl_file_extensions = ".json"


CLASSES = (
    ImportColliders,
    ExportColliders,
    PreviewExport,
    SPIRIT_LEVEL_FH_godot,
    SPIRIT_LEVEL_FH_tiled,
    SPIRIT_LEVEL_FH_list,
)
