"""Going through the findings: stepping and accepting."""

from typing import Any

from bpy.props import BoolProperty, IntProperty, StringProperty
from bpy.types import Context, Object

from ...core.errors import SpiritLevelError
from ...core.scene.findings import Finding
from ...core.wording import counted
from ..access import current_scene, scene_settings
from ..check import results
from ..check.live import monitor
from ..check.results import latest, lists
from ..check.separating import surplus_duplicates
from ..scene.selection import select_only
from ..write.accepted import accept, accept_finding, accept_parts
from .base import FRESH, BaseOperator, in_object_mode, refuse


def _named(name: str) -> Object:
    obj = current_scene().objects.get(name)
    if obj is None:
        raise SpiritLevelError(f'the scene has no object called "{name}"; check again')
    return obj


class StepFinding(BaseOperator):
    """Show the next finding"""

    bl_idname = "spirit_level.step_finding"
    bl_label = "Next Finding"
    shows_findings = True

    step: IntProperty(name="Step", description="-1 goes back", default=1, options=FRESH)

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(latest.lines) or refuse(cls, "There is no finding to show")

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
    """Stop listing this finding. That is saved in the file, and holds on the command line too"""

    bl_idname = "spirit_level.accept_pair"
    bl_label = "Accept"
    bl_options = {"UNDO"}

    first: StringProperty(
        name="First",
        description="An object's name. Left out, the active finding is accepted",
        options=FRESH,
    )
    second: StringProperty(
        name="Second",
        description="The other object's name. Left out, the first one's findings are accepted",
        options=FRESH,
    )
    whole_row: BoolProperty(
        name="Whole Row", description="Accept all findings with the same cause", options=FRESH
    )

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        return "Stop listing all the findings of this row" if properties.whole_row else ""

    def run(self, context: Context) -> None:
        scene = current_scene()
        if self.first and self.second not in ("", self.first):
            accept(scene, _named(self.first), _named(self.second))
        else:
            # All objects are looked up first, so that a missing one changes nothing.
            for finding, parts in [(found, _parts_of(found)) for found in self._findings()]:
                if finding.pair and not latest.whole:
                    accept_parts(scene, parts[0], parts[1])
                else:
                    accept_finding(scene, finding.code, dict.fromkeys(parts))
            if self.second:  # The parts of one instance.
                accept(scene, _named(self.first), _named(self.second))
        with results.going_on(context):
            if latest.whole or (monitor.level and "overlap" in latest.checked):
                monitor.check()
            elif latest.findings:
                results.sift()

    def _findings(self) -> list[Finding]:
        if self.first:
            name = _named(self.first).name
            own = [finding for finding in latest.findings or () if name in finding.objects]
            if not (own or self.second):
                raise SpiritLevelError(
                    f'no listed finding is about "{name}"; check the level first'
                )
            return [] if self.second and not latest.whole else own
        # A script that has chosen no row means the first.
        row = latest.active_findings
        if not (row or latest.active) and latest.ranking.rows:
            row = latest.ranking.rows[0]
        if not row:
            raise SpiritLevelError("click a finding in the list first")
        return row if self.whole_row else row[:1]


def _parts_of(finding: Finding) -> list[tuple[Object, str]]:
    parts = [(_named(part.name), part.part) for part in (*finding.pair, *finding.nodes)]
    return parts or [(_named(name), "") for name in finding.objects]


class RemoveAccepted(BaseOperator):
    """List this again"""

    bl_idname = "spirit_level.remove_accepted_pair"
    bl_label = "Remove from Accepted"
    bl_options = {"UNDO", "INTERNAL"}

    is_finding: BoolProperty(description="Take it from the findings, not the pairs", options=FRESH)

    def run(self, context: Context) -> None:
        settings = scene_settings()
        items = settings.accepted_findings if self.is_finding else settings.accepted
        key = "active_accepted_finding" if self.is_finding else "active_accepted"
        if not 0 <= (index := getattr(settings, key)) < len(items):
            raise SpiritLevelError("click a row of the list first")
        items.remove(index)
        setattr(settings, key, max(0, index - 1))
        if monitor.level or latest.whole:
            monitor.check()


CLASSES = (
    StepFinding,
    SelectDuplicates,
    AcceptPair,
    RemoveAccepted,
)
