"""Going through the findings: stepping and accepting."""

from typing import Any

from bpy.props import BoolProperty, IntProperty, StringProperty
from bpy.types import Context, Object

from ...core.check.findings import Finding
from ...core.errors import SpiritLevelError
from ...core.reports.plain import counted
from ..access import current_scene, scene_settings
from ..check import results
from ..check.live import monitor
from ..check.results import latest, lists
from ..check.separating import surplus_duplicates
from ..scene.selection import select_only
from ..write.accepted import accept, accept_parts
from .base import FRESH, BaseOperator, in_object_mode, refuse


def _named(name: str) -> Object:
    obj = current_scene().objects.get(name)
    if obj is None:
        raise SpiritLevelError(f'the scene has no object called "{name}"; check again')
    return obj


def _check_and_go_on(context: Context) -> None:
    with results.going_on(context):
        monitor.check()


class StepFinding(BaseOperator):
    """Show the next finding"""

    bl_idname = "spirit_level.step_finding"
    bl_label = "Next Finding"
    shows_findings = True

    step: IntProperty(name="Step", description="-1 goes back", default=1, options=FRESH)

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(latest.listed) or refuse(cls, "There is no finding to show")

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        return "Show the previous finding" if properties.step < 0 else ""

    def run(self, context: Context) -> None:
        index = lists().active_finding
        results.activate(index + self.step if index >= 0 else min(self.step, 0))


class SelectDuplicates(BaseOperator):
    """Select colliders stacked exactly on another, leaving one of each stack unselected"""

    bl_idname = "spirit_level.select_duplicates"
    bl_label = "Select Duplicates"
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return in_object_mode(cls)

    def run(self, context: Context) -> None:
        results.deactivate()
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
    whole_row: BoolProperty(
        name="Whole Row", description="Accept all findings with the same cause", options=FRESH
    )

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        return "Stop flagging these two parts wherever they are placed" * properties.whole_row

    def run(self, context: Context) -> None:
        scene = current_scene()
        if self.first:
            accept(scene, _named(self.first), _named(self.second))
        else:
            pairs = [[(_named(c.name), c.part) for c in f.pair] for f in self._findings()]
            for first, second in pairs:
                accept_parts(scene, first, second)
        if monitor.level:
            _check_and_go_on(context)

    def _findings(self) -> list[Finding]:
        # A script that has chosen no row means the first.
        row = latest.active_findings or (
            latest.listed[0] if latest.listed and not latest.active else []
        )
        if not (row and row[0].pair):
            raise SpiritLevelError("choose an overlap, a gap or a step in the list first")
        return row if self.whole_row else row[:1]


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
        if monitor.level:
            monitor.check()


CLASSES = (
    StepFinding,
    SelectDuplicates,
    AcceptPair,
    RemoveAcceptedPair,
)
