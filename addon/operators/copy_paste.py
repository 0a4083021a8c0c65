"""Copy and paste transforms: of one object, or of many by name."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from typing import Any

from bpy.props import EnumProperty, StringProperty
from bpy.types import Context, Event

from ...core.errors import ChoiceNeededError, ParseError, SpiritLevelError
from ...core.formats.gltf.document import read_document
from ...core.formats.layouts import gltf_layout, parse_layout
from ...core.formats.output_files import FileKind, write_text
from ...core.maths.engines import ENGINES, UNITY, UNREAL, Engine, engine_named
from ...core.text_files import read_text
from ...core.transforms.parsing import PARTS, Pasted, read_pasted
from ...core.transforms.sets import format_set, is_set, parse_set, set_entry
from ...core.transforms.writers import unreal_fields
from ...core.wording import counted
from ..access import current_layer, scene_settings, window_manager
from ..scene.assignment import Assignment, assign_layout, assign_set
from ..scene.engine_space import UNITY_AIM_HINT, Extracted, extract, is_aimed
from ..scene.matrices import SceneMatrices
from ..settings import choices
from ..write.transforms import apply_transforms
from .base import (
    FRESH,
    BaseOperator,
    UsesFile,
    has_selection,
    in_object_mode,
)


class ExtractTransform(UsesFile, BaseOperator):
    """Copy one object's transform as text that the engine takes back, or several by name"""

    bl_idname = "spirit_level.extract_trs"
    bl_label = "Copy Transform"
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
        return current_layer().objects.active is not None or has_selection(cls)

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
        if self.part != "ALL" and (engine is not UNREAL or by_name):
            raise SpiritLevelError("a single field is given only for Unreal, and only as text")
        text = self._set_text(engine, found) if by_name else self._one_text(found[active.name])
        if self.filepath:
            write_text(self.path, text + "\n", FileKind.TRANSFORMS)
        else:
            window_manager().clipboard = text
        verb = "Saved" if self.filepath else "Copied"
        hint = f": {UNITY_AIM_HINT}" if engine is UNITY and any(map(is_aimed, objects)) else ""
        whom = (
            f"by name, in {engine.label}'s numbers"
            if by_name and not self.filepath
            else f"for {engine.label}"
        )
        self.say("INFO", f"{verb} {counted(len(found), 'transform')} {whom}{hint}")
        for name, extracted in found.items():
            if extracted.loss:
                self.say("WARNING", f'"{name}": {extracted.loss}')

    def _one_text(self, found: Extracted) -> str:
        return found.text if self.part == "ALL" else unreal_fields(found.parts)[self.part.lower()]

    def _set_text(self, engine: Engine, found: dict[str, Extracted]) -> str:
        entries = {name: set_entry(engine, e.matrix, e.parts, e.text) for name, e in found.items()}
        return format_set(engine, self.space, entries).rstrip()


class ApplyTransform(UsesFile, BaseOperator):
    """Paste a transform onto the selected objects, or several onto the objects that they name"""

    bl_idname = "spirit_level.apply_trs"
    bl_label = "Paste Transform"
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
    _questions: tuple[str, ...] = ()
    """The arguments that the dialog asks for, while it is open."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        return in_object_mode(cls)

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
            if self._propose_answers():
                return window_manager().invoke_props_dialog(
                    self, title="What Do These Numbers Mean?", confirm_text="Paste"
                )
        except SpiritLevelError:
            pass  # Running it reports the cause.
        return self.execute(context)

    def _propose_answers(self) -> bool:
        """Sets what is missing so that the text reads. False if no answer would do."""
        text = self._source()
        engines = [scene_settings().convention, *(key.upper() for key in ENGINES)]
        conventions = ["AUTO", *engines] if self.convention == "AUTO" else [self.convention]
        parts = ["ASK", "TRANSLATION"] if self.part == "ASK" else [self.part]
        for convention, part in product(conventions, parts):
            if _reads(text, convention, part):
                answers = {"convention": convention, "part": part}
                self._questions = tuple(k for k, v in answers.items() if getattr(self, k) != v)
                self.convention, self.part = convention, part
                return True
        return False

    def draw(self, context: Context) -> None:
        layout = self.layout
        assert layout is not None
        if not self._questions:
            layout.use_property_split, layout.use_property_decorate = True, False
            for key in ("convention", "space", "part"):
                layout.prop(self, key)
        if "convention" in self._questions:
            layout.label(text="They come from")
            grid = layout.grid_flow(row_major=True, columns=3, even_columns=True, align=True)
            for key in ENGINES:
                grid.prop_enum(self, "convention", key.upper())
        if "part" in self._questions:
            layout.label(text="They are a")
            row = layout.row(align=True)
            for part in PARTS:
                row.prop_enum(self, "part", part.upper())

    def run(self, context: Context) -> bool:
        self._questions = ()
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
            if is_set(text):
                self.space, named = parse_set(text)
                return assign_set(named, self.space == "LOCAL", selected, source)
            layout = gltf_layout(read_document(self.path)) if is_binary else parse_layout(text)
        if layout:
            assignment = assign_layout(layout, selected, source)
            # A scene that holds one transform serves any object, like the text of that transform.
            is_one = not assignment.transforms and _reads(text, self.convention, self.part)
            if not (is_one and selected):
                return assignment
        if not selected:
            raise SpiritLevelError("nothing is selected: select some objects first")
        local = set(selected) if self.space == "LOCAL" else set()
        pasted = _pasted(text, self.convention, self.part)
        return Assignment(dict.fromkeys(selected, pasted), local, [])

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


def _pasted(text: str, convention: str, part: str) -> Pasted:
    chosen = None if convention == "AUTO" else convention
    return read_pasted(text, chosen, None if part == "ASK" else part.lower())


def _reads(text: str, convention: str, part: str) -> bool:
    try:
        _pasted(text, convention, part)
    except ParseError:
        return False
    return True


CLASSES = (ExtractTransform, ApplyTransform)
