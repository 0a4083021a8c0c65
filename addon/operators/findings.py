"""Going through the findings: stepping, separating and accepting."""

from typing import Any

from bpy.props import BoolProperty, IntProperty, StringProperty
from bpy.types import Context, Event, Object

from ...core.check.findings import Finding
from ...core.errors import SpiritLevelError
from ...core.progress import Steps, finish, portion
from ...core.reports.plain import counted, printable
from ..access import current_scene, present, scene_settings, window_manager
from ..check import results
from ..check.level import NO_COLLIDERS, SceneLevel
from ..check.live import monitor
from ..check.results import latest, lists
from ..check.separating import Separation, separate_objects, separate_pair, surplus_duplicates
from ..scene.colliders.options import options_of
from ..scene.selection import select_only
from ..units import length_text
from ..write.accepted import accept, accept_parts
from .base import FRESH, BaseOperator, EditsSelection, cursor_progress, in_object_mode, refuse
from .long_running import LongRunning

_MOST_NAMED = 8


def _named(name: str) -> Object:
    obj = current_scene().objects.get(name)
    if obj is None:
        raise SpiritLevelError(f'the scene has no object called "{name}"; check again')
    return obj


def _level_to_move_in() -> Steps[SceneLevel]:
    options = options_of(current_scene(), **monitor.overrides)
    # Moving into an unselected neighbour would only make a new overlap.
    if options.colliders == "SELECTED":
        options = options._replace(colliders="ALL")
    level = yield from portion(SceneLevel.read(options), 0, 0.5)
    yield from portion(level.check(), 0.5, 1)
    if level.has_no_colliders:
        raise SpiritLevelError(NO_COLLIDERS)
    return level


def _separating(context: Context, **options: bool) -> Steps[Separation]:
    objects = context.selected_objects
    level = yield from portion(_level_to_move_in(), 0, 0.3)
    return (yield from portion(separate_objects(objects, level, **options), 0.3, 1))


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


class Separate(LongRunning):
    """Move one object of this pair out of the other, as the arrow shows"""

    bl_idname = "spirit_level.separate"
    bl_label = "Separate"
    bl_options = {"UNDO"}

    first: StringProperty(
        name="First",
        description="An object's name. Left out, all selected colliders are freed",
        options=FRESH,
    )
    second: StringProperty(name="Second", description="The other object's name", options=FRESH)
    swap: BoolProperty(name="Swap", description="Move the other one of the pair", options=FRESH)

    @classmethod
    def poll(cls, context: Context) -> bool:
        return in_object_mode(cls)

    def steps(self, context: Context) -> Steps[bool]:
        if not (self.first or self.second):
            if not context.selected_objects:
                raise SpiritLevelError("nothing is selected: select some objects first")
            done = yield from _separating(context)
            results.deactivate()
            monitor.check()
            self.tell("Moved", done.outcome)
            return True
        if not (self.first and self.second):
            raise SpiritLevelError("a pair needs both names, first and second")
        pair = _named(self.first), _named(self.second)
        done = separate_pair(*pair, (yield from _level_to_move_in()), self.swap)
        _check_and_go_on(context)
        moved = [f'Moved "{name}" by {length_text(far)}' for name, far in done.distances.items()]
        self.tell("Moved", done.outcome, *moved)
        return bool(done.distances)


class SeparateSelection(EditsSelection, LongRunning):
    """Move all selected colliders out of overlap, after saying how many would move and how far"""

    bl_idname = "spirit_level.separate_selection"
    bl_label = "Separate Selected"
    bl_options = {"UNDO"}

    def invoke(self, context: Context, event: Event) -> set[Any]:
        try:
            with monitor.looking_away(), cursor_progress() as show:
                self._trial = finish(_separating(context, cautious=True, trial=True), show)
        except SpiritLevelError:
            return self.execute(context)  # Running it reports the cause.
        if not self._trial.distances:
            return self.execute(context)
        title = f"Move {counted(len(self._trial.distances), 'Object')}?"
        return window_manager().invoke_props_dialog(
            self, width=360, title=title, confirm_text="Move"
        )

    def draw(self, context: Context) -> None:
        column = present(self.layout).column(align=True)
        name, far = max(self._trial.distances.items(), key=lambda item: item[1])
        column.label(text=printable(f'The longest move is {length_text(far)}, of "{name}".'))
        for group in self._trial.outcome.groups:
            column.separator()
            reason = group.notes[0].text
            column.label(text=f"{counted(len(group.names), 'object')} {reason}:", icon="ERROR")
            rest = len(group.names) - _MOST_NAMED
            for line in [*group.names[:_MOST_NAMED], *[f"and {rest:,} more"] * (rest > 0)]:
                column.label(text=printable(line), icon="BLANK1", translate=False)

    def steps(self, context: Context) -> Steps[bool]:
        done = yield from _separating(context, cautious=True)
        results.deactivate()
        monitor.check()
        self.tell("Moved", done.outcome)
        return bool(done.distances)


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
    Separate,
    SeparateSelection,
    SelectDuplicates,
    AcceptPair,
    RemoveAcceptedPair,
)
