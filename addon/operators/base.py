"""What the operators share: defaults from the panel, reasons for a greyed button, and reports."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy.types import Context, Event, Operator

from ...core.errors import SpiritLevelError
from ...core.progress import Progress
from ...core.wording import counted, printable
from ..access import (
    current_layer,
    current_mode,
    current_scene,
    has_settings,
    present,
    scene_settings,
    window_manager,
)
from ..check import results
from ..notes import Outcome
from ..settings.plane_choice import end_choice
from .sidebar import open_tab

# An argument that is left out takes the panel's setting, not the one from the last call.
FRESH: Any = {"SKIP_SAVE"}
_PATH_OPTIONS: Any = {"SKIP_SAVE", "HIDDEN"} | (
    {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()
)


class BaseOperator(Operator):
    panel_defaults: ClassVar[dict[str, str]] = {}
    """For each argument that has one, the name of its setting on the scene."""
    shows_findings: ClassVar[bool] = False

    def run(self, context: Context) -> bool | None:
        """False where there was nothing to do, so that no undo step is made."""
        raise NotImplementedError

    def execute(self, context: Context) -> set[Any]:
        if isinstance(self, UsesFile) and self.browse and not self.names_a_file():
            self.say("WARNING", "no file was chosen")
            return {"CANCELLED"}
        try:
            self.take_defaults(context)
            done = self.run(context) is not False
        except SpiritLevelError as error:
            self.say("ERROR", str(error))
            return {"CANCELLED"}
        except OSError as error:
            self.say("ERROR", f"the file cannot be written: {error}")
            return {"CANCELLED"}
        finally:
            results.redraw()
        end_choice()
        if self.shows_findings:
            self._bring_findings_into_sight()
        return {"FINISHED"} if done else {"CANCELLED"}

    def _bring_findings_into_sight(self) -> None:
        # From a menu, the sidebar may be closed or show another tab.
        if present(self.options).is_invoke and not bpy.app.background:
            open_tab()

    def given(self, key: str) -> bool:
        return self.properties.is_property_set(key)

    def take_defaults(self, context: Context) -> None:
        # In a scene with no settings, the panel shows the operator's own defaults.
        if not has_settings(current_scene()):
            return
        for key, setting in self.panel_defaults.items():
            if not self.given(key):
                setattr(self, key, getattr(scene_settings(), setting))

    def say(self, level: Any, message: str) -> None:
        self.report({level}, printable(message[:1].upper() + message[1:]))

    def tell(self, verb: str, outcome: Outcome, summary: str = "") -> None:
        """The summary comes last, as that is the line which the status bar shows."""
        groups = outcome.groups
        results.list_notes(groups)
        for group in groups:
            self.say("WARNING" if group.warning else "INFO", group.message())
        summary = summary or f"{verb} {counted(outcome.changed, 'object')}"
        warnings = [group for group in groups if group.warning]
        if len(warnings) == 1:
            self.say("WARNING", f"{summary}; {warnings[0].message(most=3)}")
        elif warnings:
            self.say("WARNING", f"{summary}, with {len(warnings)} warnings under Last Edit")
        else:
            self.say("INFO", summary)


class UsesFile:
    """For operators that read or write a file, which a button asks for with `browse`."""

    filepath: StringProperty(name="File Path", subtype="FILE_PATH", options=_PATH_OPTIONS)
    browse: BoolProperty(description="Ask for the file", options={"SKIP_SAVE", "HIDDEN"})
    filter_glob: StringProperty(default="*.json;*.txt", options={"HIDDEN"})
    check_existing: BoolProperty(
        description="Warn before overwriting", options={"SKIP_SAVE", "HIDDEN"}
    )
    default_name = ""
    """Given where the file is written, and not read."""
    suffixes: ClassVar[tuple[str, ...]] = (".json",)

    @property
    def path(self) -> Path:
        return Path(bpy.path.abspath(self.filepath))

    def names_a_file(self) -> bool:
        """A file browser that is confirmed with no name gives its folder."""
        return bool(self.filepath) and not self.path.is_dir()

    def ask_for_file(self: Any, context: Context) -> set[Any]:
        self.take_defaults(context)
        self.browse = True
        self.filepath = self.filepath or self.default_name
        self.check_existing = bool(self.default_name)
        window_manager().fileselect_add(self)
        return {"RUNNING_MODAL"}

    def check(self, context: Context) -> bool:
        """The file browser calls this as the name is typed. True if it added the suffix."""
        name = Path(self.filepath).name
        if not (self.check_existing and name) or name.lower().endswith(self.suffixes):
            return False
        self.filepath += self.suffixes[0]
        return True

    def invoke(self: Any, context: Context, event: Event) -> set[Any]:
        return self.ask_for_file(context) if self.browse else self.execute(context)


def refuse(operator: type[Operator], reason: str) -> bool:
    operator.poll_message_set(reason)
    return False


def in_object_mode(operator: type[Operator]) -> bool:
    mode = current_mode()
    mode = "Edit" if mode.startswith("EDIT") else mode.replace("_", " ").title()
    return mode == "Object" or refuse(
        operator, f"Leave {mode} Mode first: this works in Object Mode"
    )


def has_selection(operator: type[Operator]) -> bool:
    selected = next(iter(current_layer().objects.selected), None)
    return selected is not None or refuse(
        operator, "Nothing is selected: select some objects first"
    )


class EditsSelection(BaseOperator):
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return in_object_mode(cls) and has_selection(cls)


@contextmanager
def cursor_progress() -> Iterator[Progress]:
    manager = window_manager()
    manager.progress_begin(0, 1)
    try:
        manager.progress_update(0)
        yield manager.progress_update
    finally:
        manager.progress_end()
