"""Separate, for a pair and for the selection."""

from typing import Any

from bpy.props import BoolProperty, StringProperty
from bpy.types import Context, Event, Object

from ...core.errors import SpiritLevelError
from ...core.progress import Steps, finish, portion
from ...core.wording import counted, printable
from ..access import current_scene, present, window_manager
from ..check import results
from ..check.level import NO_COLLIDERS, SceneLevel
from ..check.live import monitor
from ..check.separating import Separation, separate_objects, separate_pair
from ..scene.colliders.options import options_of
from ..units import length_text
from .base import FRESH, BaseOperator, EditsSelection, cursor_progress, in_object_mode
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


def _separating(context: Context, trial: bool = False) -> Steps[Separation]:
    objects = context.selected_objects
    level = yield from portion(_level_to_move_in(), 0, 0.3)
    return (yield from portion(separate_objects(objects, level, trial=trial), 0.3, 1))


def _separate_selection(operator: BaseOperator, context: Context) -> Steps[bool]:
    done = yield from _separating(context)
    results.deactivate()
    monitor.check()
    operator.tell("Moved", done.outcome)
    return bool(done.distances)


class Separate(LongRunning):
    """Move one object of this pair out of the other, with its colliders, as the arrow shows"""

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
            return (yield from _separate_selection(self, context))
        if not (self.first and self.second):
            raise SpiritLevelError("a pair needs both names, first and second")
        pair = _named(self.first), _named(self.second)
        done = separate_pair(*pair, (yield from _level_to_move_in()), self.swap)
        with results.going_on(context):
            monitor.check()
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
                self._trial = finish(_separating(context, trial=True), show)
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
            lines = group.names[:_MOST_NAMED]
            if rest := len(group.names) - len(lines):
                lines.append(f"and {rest:,} more")
            for line in lines:
                column.label(text=printable(line), icon="BLANK1", translate=False)

    def steps(self, context: Context) -> Steps[bool]:
        return _separate_selection(self, context)


CLASSES = (Separate, SeparateSelection)
