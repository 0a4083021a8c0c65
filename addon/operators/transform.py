"""Extract, apply, audit and repair transforms."""

from typing import Any

from bpy.props import EnumProperty, StringProperty
from bpy.types import Context, Event, Object

from ...core.errors import AmbiguousTextError, ParseError, SpiritLevelError
from ...core.level.findings import TRANSFORM_CODES
from ...core.reports.plain import counted, tally
from ...core.text_files import read_text, write_text
from ...core.transforms.engines import engine_named
from ...core.transforms.parsing import Pasted, read_pasted
from ...core.transforms.sets import format_set, is_set, parse_set, set_entry
from .. import choices, results
from ..edit.outcome import Note
from ..edit.repair import repair_objects
from ..edit.trs import apply_transforms, extract
from ..live import monitor
from ..scene.audit import audit_by_object
from ..scene.current import current_scene
from ..scene.matrices import Places
from ..scene.selection import select_only
from .base import (
    FRESH,
    BaseOperator,
    EditsSelection,
    JsonFile,
    cursor_progress,
    has_selection,
    in_object_mode,
)


class ExtractTransform(JsonFile, BaseOperator):
    """Copy the active object's transform as text that the engine takes back"""

    bl_idname = "spirit_level.extract_trs"
    bl_label = "Extract TRS"
    default_name = "transforms.json"

    convention: choices.convention(options=FRESH)
    space: choices.transform_space(options=FRESH)
    panel_defaults = {"convention": "convention", "space": "transform_space"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.view_layer.objects.active is not None or has_selection(cls, context)

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        return (
            "Save the transforms of the selection to a JSON file, by name"
            if properties.browse
            else ""
        )

    def run(self, context: Context) -> None:
        context.view_layer.update()
        engine = engine_named(self.convention)
        active = context.view_layer.objects.active or context.selected_objects[0]
        by_name = self.path.suffix.lower() == ".json"
        objects = (context.selected_objects if by_name else None) or [active]
        places = Places(objects)
        found = {obj.name: extract(obj, engine, self.space == "LOCAL", places) for obj in objects}
        if by_name:
            entries = {
                name: set_entry(engine, e.matrix, e.parts, e.text) for name, e in found.items()
            }
            write_text(self.path, format_set(engine, self.space, entries))
        elif self.filepath:
            write_text(self.path, found[active.name].text + "\n")
        else:
            context.window_manager.clipboard = found[active.name].text
        verb = "Saved" if self.filepath else "Copied"
        self.say("INFO", f"{verb} {counted(len(found), 'transform')} for {engine.label}")
        for name, extracted in found.items():
            if extracted.loss:
                self.say("WARNING", f'"{name}": {extracted.loss}')


class ApplyTransform(JsonFile, BaseOperator):
    """Paste a transform from Blender or an engine onto the selected objects"""

    bl_idname = "spirit_level.apply_trs"
    bl_label = "Apply TRS"
    bl_options = {"REGISTER", "UNDO"}

    text: StringProperty(
        name="Text",
        description="The transform. Without it, the file or the clipboard is read",
        options={"SKIP_SAVE", "HIDDEN"},
    )
    convention: choices.paste_convention(options=FRESH)
    space: choices.transform_space(options=FRESH)
    part: EnumProperty(
        name="Lone Vector",
        description="What three numbers on their own stand for",
        items=(
            ("ASK", "Not Chosen", "Refuse a lone vector"),
            ("TRANSLATION", "Location", "They are a position"),
            ("ROTATION", "Rotation", "They are Euler angles, as the engine's inspector shows them"),
            ("SCALE", "Scale", "They are a scale"),
        ),
        options=FRESH,
    )
    panel_defaults = {"convention": "paste_convention", "space": "transform_space"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return in_object_mode(cls, context)

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        return (
            "Apply transforms from a JSON file to the objects that it names"
            if properties.browse
            else ""
        )

    def invoke(self, context: Context, event: Event) -> set[Any]:
        if self.browse:
            return self.ask_for_file(context)
        self.take_defaults(context)
        try:
            self._pasted(self._source(context))
        except AmbiguousTextError as error:
            if "choose" in str(error):
                return context.window_manager.invoke_props_dialog(
                    self, title="What Do These Numbers Mean?", confirm_text="Apply"
                )
        except SpiritLevelError:
            pass  # Running it reports the cause.
        return self.execute(context)

    def run(self, context: Context) -> bool:
        text, missing = self._source(context), []
        if is_set(text):
            self.space, named = parse_set(text)
            candidates = context.selected_objects or context.scene.objects
            transforms: dict[Object, Pasted] = {
                o: named[o.name] for o in candidates if o.name in named
            }
            missing = [
                Note(o.name, "is not in the file")
                for o in context.selected_objects
                if o not in transforms
            ]
            if not context.selected_objects:
                missing = [
                    Note(name, "is not in the scene")
                    for name in named.keys() - set(candidates.keys())
                ]
        elif context.selected_objects:
            transforms = dict.fromkeys(context.selected_objects, self._pasted(text))
        else:
            raise SpiritLevelError("nothing is selected: select some objects first")
        outcome = apply_transforms(transforms, self.space == "LOCAL")
        self.tell("Applied to", outcome._replace(notes=outcome.notes + missing))
        return outcome.changed > 0

    def _source(self, context: Context) -> str:
        if self.filepath and not self.text:
            try:
                return read_text(self.path)
            except ParseError as error:
                raise ParseError(f"{self.path.name}: {error}") from None
        # Kept, so that the redo panel works on the same text whatever is copied meanwhile.
        self.text = self.text or context.window_manager.clipboard
        return self.text

    def _pasted(self, text: str) -> Pasted:
        convention = None if self.convention == "AUTO" else self.convention
        return read_pasted(text, convention, None if self.part == "ASK" else self.part.lower())


def _list_audit(context: Context) -> list[Any]:
    """Replaces the transform findings in the list, and leaves the others."""
    context.view_layer.update()
    audited = audit_by_object(context.scene.objects, Places.of_scene(current_scene()))
    findings = [finding for found in audited.values() for finding in found]
    others = [f for f in results.latest.findings or () if f.code not in TRANSFORM_CODES]
    results.list_findings(others + findings)
    if monitor.level is None:
        context.view_layer.update()
        monitor.out_of_date = False
    return findings


class AuditTransforms(BaseOperator):
    """Find and select objects that are mirrored, sheared or scaled to zero"""

    bl_idname = "spirit_level.audit_transforms"
    bl_label = "Audit Transforms"
    bl_options = {"UNDO"}

    def run(self, context: Context) -> None:
        findings = _list_audit(context)
        if findings:
            select_only(context, (finding.objects[0] for finding in findings))
        self.say("WARNING" if findings else "INFO", tally(findings) or "all transforms are sound")


class RepairTransforms(EditsSelection):
    """Remove mirroring and shear from the selected objects, while nothing moves on screen"""

    bl_idname = "spirit_level.repair_transforms"
    bl_label = "Repair Transforms"

    keep_modifiers: choices.keep_modifiers(options=FRESH)
    panel_defaults = {"keep_modifiers": "keep_modifiers"}

    def run(self, context: Context) -> None:
        with cursor_progress(context):
            outcome = repair_objects(context.selected_objects, self.keep_modifiers)
        if results.latest.findings is not None:
            _list_audit(context)
        self.tell("Repaired", outcome)


CLASSES = (ExtractTransform, ApplyTransform, AuditTransforms, RepairTransforms)
