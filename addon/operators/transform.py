"""Extract, apply, audit and repair transforms."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from bpy.props import EnumProperty, StringProperty
from bpy.types import Context, Event

from ...core.errors import ChoiceNeededError, ParseError, SpiritLevelError
from ...core.formats.gltf.document import read_document
from ...core.level.findings import TRANSFORM_CODES
from ...core.output_files import FileKind, write_text
from ...core.reports.plain import counted, tally
from ...core.text_files import read_text
from ...core.transforms.engines import UNITY, UNREAL, engine_named
from ...core.transforms.layouts import gltf_layout, parse_layout
from ...core.transforms.parsing import Pasted, read_pasted
from ...core.transforms.sets import format_set, is_set, parse_set, set_entry
from ...core.transforms.writers import unreal_fields
from .. import choices, results
from ..access import current_layer, current_scene, window_manager
from ..live import monitor
from ..mirror.repair import repair_objects
from ..scene.assignment import Assignment, assign_layout, assign_set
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
    """Copy one object's transform as text that the engine takes back, or several by name"""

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
        several = len(context.selected_objects) > 1 and self.part == "ALL"
        by_name = self.path.suffix.lower() == ".json" if self.filepath else several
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
            text = format_set(engine, self.space, entries).rstrip()
        if self.filepath:
            write_text(self.path, text + "\n", FileKind.TRANSFORMS)
        else:
            window_manager().clipboard = text
        verb = "Saved" if self.filepath else "Copied"
        hint = f": {UNITY_AIM_HINT}" * (engine is UNITY and any(map(is_aimed, objects)))
        whom = (
            f"by name, in {engine.label}'s numbers"
            if by_name and not self.filepath
            else f"for {engine.label}"
        )
        self.say("INFO", f"{verb} {counted(len(found), 'transform')} {whom}{hint}")
        for name, extracted in found.items():
            if extracted.loss:
                self.say("WARNING", f'"{name}": {extracted.loss}')


class ApplyTransform(UsesFile, BaseOperator):
    """Paste a transform onto the selected objects, or several onto the objects that they name"""

    bl_idname = "spirit_level.apply_trs"
    bl_label = "Apply TRS"
    bl_options = {"REGISTER", "UNDO"}

    filter_glob: StringProperty(
        default="*.json;*.txt;*.tscn;*.escn;*.glb;*.gltf", options={"HIDDEN"}
    )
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
            "Apply a transform file, a Godot scene or a glTF file to the objects that it names"
            if properties.browse
            else ""
        )

    def invoke(self, context: Context, event: Event) -> set[Any]:
        if self.browse:
            return self.ask_for_file(context)
        self.take_defaults(context)
        try:
            self._assignment(context)
        except ChoiceNeededError:
            return window_manager().invoke_props_dialog(
                self, title="What Do These Numbers Mean?", confirm_text="Apply"
            )
        except SpiritLevelError:
            pass  # Running it reports the cause.
        return self.execute(context)

    def run(self, context: Context) -> bool:
        transforms, local, unmatched = self._assignment(context)
        outcome = apply_transforms(transforms, local)
        self.tell("Applied to", outcome._replace(notes=outcome.notes + unmatched))
        return outcome.changed > 0

    def _assignment(self, context: Context) -> Assignment:
        selected = list(context.selected_objects)
        source = "file" if self.filepath and not self.text else "pasted text"
        with self._naming_file():
            is_binary = source == "file" and self.path.suffix.lower() == ".glb"
            text = "" if is_binary else self._source()
            layout = gltf_layout(read_document(self.path)) if is_binary else parse_layout(text)
        if layout:
            assignment = assign_layout(layout, selected, source)
            # A scene that holds one transform serves any object, like the text of that transform.
            if assignment.transforms or not selected or not self._is_one_transform(text):
                return assignment
        elif is_set(text):
            self.space, named = parse_set(text)
            return assign_set(named, self.space == "LOCAL", selected, source)
        if not selected:
            raise SpiritLevelError("nothing is selected: select some objects first")
        local = set(selected) if self.space == "LOCAL" else set()
        return Assignment(dict.fromkeys(selected, self._pasted(text)), local, [])

    @contextmanager
    def _naming_file(self) -> Iterator[None]:
        try:
            yield
        except ParseError as error:
            name = f"{self.path.name}: " if self.filepath and not self.text else ""
            raise ParseError(f"{name}{error}") from None

    def _source(self) -> str:
        if self.filepath and not self.text:
            if self.path.suffix.lower() in (".scn", ".res"):
                raise ParseError("it is in Godot's binary form; save the scene as .tscn")
            return read_text(self.path)
        # Kept, so that the redo panel works on the same text whatever is copied meanwhile.
        self.text = self.text or window_manager().clipboard
        return self.text

    def _is_one_transform(self, text: str) -> bool:
        try:
            self._pasted(text)
        except ParseError:
            return False
        return True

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
