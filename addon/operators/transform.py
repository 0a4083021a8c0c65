"""Extract, apply, audit and repair transforms."""

from typing import Any

from bpy.props import EnumProperty, StringProperty
from bpy.types import Context, Event, Object

from ...core.errors import ChoiceNeededError, ParseError, SpiritLevelError
from ...core.level.findings import TRANSFORM_CODES
from ...core.output_files import FileKind, write_text
from ...core.reports.plain import counted, tally
from ...core.text_files import read_text
from ...core.transforms.engines import UNITY, UNREAL, engine_named
from ...core.transforms.parsing import Pasted, read_pasted
from ...core.transforms.sets import format_set, is_set, parse_set, set_entry
from ...core.transforms.writers import unreal_fields
from .. import choices, results
from ..access import current_layer, current_scene, window_manager
from ..live import monitor
from ..mirror.repair import repair_objects
from ..notes import Note
from ..scene.audit import audit_by_object
from ..scene.engine_space import UNITY_AIM_HINT, extract, is_aimed
from ..scene.matrices import SceneMatrices
from ..scene.selection import select_only
from ..write.transforms import apply_transforms
from .base import (
    FRESH,
    BaseOperator,
    EditsSelection,
    UsesFile,
    cursor_progress,
    has_selection,
    in_object_mode,
)


class ExtractTransform(UsesFile, BaseOperator):
    """Copy the active object's transform as text that the engine takes back"""

    bl_idname = "spirit_level.extract_trs"
    bl_label = "Extract TRS"
    default_name = "transforms.json"
    suffixes = (".json", ".txt")

    convention: choices.convention(options=FRESH)
    space: choices.transform_space(options=FRESH)
    part: EnumProperty(
        name="Field",
        description="Unreal's Details panel takes one field at a time",
        items=(
            ("ALL", "All", "The whole transform"),
            ("TRANSLATION", "Location", "Only the text for Unreal's Location field"),
            ("ROTATION", "Rotation", "Only the text for Unreal's Rotation field"),
            ("SCALE", "Scale", "Only the text for Unreal's Scale field"),
        ),
        options=FRESH,
    )
    panel_defaults = {"convention": "convention", "space": "transform_space"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return current_layer().objects.active is not None or has_selection(cls, context)

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        return (
            "Save the transforms of the selection to a JSON file, by name"
            if properties.browse
            else ""
        )

    def run(self, context: Context) -> None:
        current_layer().update()
        engine = engine_named(self.convention)
        active = current_layer().objects.active or context.selected_objects[0]
        by_name = self.path.suffix.lower() == ".json"
        objects = (context.selected_objects if by_name else None) or [active]
        matrices = SceneMatrices(objects)
        found = {obj.name: extract(obj, engine, self.space == "LOCAL", matrices) for obj in objects}
        text = found[active.name].text if active.name in found else ""
        if self.part != "ALL":
            if engine is not UNREAL or by_name:
                raise SpiritLevelError("a single field is given only for Unreal, and only as text")
            text = unreal_fields(found[active.name].parts)[self.part.lower()]
        if by_name:
            entries = {
                name: set_entry(engine, e.matrix, e.parts, e.text) for name, e in found.items()
            }
            write_text(self.path, format_set(engine, self.space, entries), FileKind.TRANSFORMS)
        elif self.filepath:
            write_text(self.path, text + "\n", FileKind.TRANSFORMS)
        else:
            window_manager().clipboard = text
        verb = "Saved" if self.filepath else "Copied"
        hint = f": {UNITY_AIM_HINT}" * (engine is UNITY and any(map(is_aimed, objects)))
        self.say("INFO", f"{verb} {counted(len(found), 'transform')} for {engine.label}{hint}")
        for name, extracted in found.items():
            if extracted.loss:
                self.say("WARNING", f'"{name}": {extracted.loss}')


class ApplyTransform(UsesFile, BaseOperator):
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
        except ChoiceNeededError:
            return window_manager().invoke_props_dialog(
                self, title="What Do These Numbers Mean?", confirm_text="Apply"
            )
        except SpiritLevelError:
            pass  # Running it reports the cause.
        return self.execute(context)

    def run(self, context: Context) -> bool:
        text, missing = self._source(context), []
        if is_set(text):
            self.space, named = parse_set(text)
            candidates = context.selected_objects or current_scene().objects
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
                    for name in named.keys() - {obj.name for obj in candidates}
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
        self.text = self.text or window_manager().clipboard
        return self.text

    def _pasted(self, text: str) -> Pasted:
        convention = None if self.convention == "AUTO" else self.convention
        return read_pasted(text, convention, None if self.part == "ASK" else self.part.lower())


def _list_audit(context: Context) -> list[Any]:
    """Replaces the transform findings in the list, and leaves the others."""
    current_layer().update()
    audited = audit_by_object(current_scene().objects, SceneMatrices.of_scene(current_scene()))
    findings = [finding for found in audited.values() for finding in found]
    others = [f for f in results.latest.findings or () if f.code not in TRANSFORM_CODES]
    results.list_findings(others + findings)
    if monitor.level is None:
        current_layer().update()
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
