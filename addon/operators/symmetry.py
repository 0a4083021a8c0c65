"""Symmetrize, and what is done with its copies and its word pairs."""

from typing import Any

import bpy
from bpy.props import EnumProperty, IntProperty, StringProperty
from bpy.types import Collection, Context, Event, UILayout

from ...core.errors import SpiritLevelError
from ...core.progress import Steps
from ...core.wording import counted
from ..access import (
    collider_settings,
    current_scene,
    editable_collider_settings,
    is_source,
    present,
    window_manager,
)
from ..check import results
from ..notes import Outcome
from ..settings import choices
from ..symmetry.stored.focus import collection_in_focus, collection_named, settings_in_focus
from ..symmetry.stored.recipe import OPTION_KEYS, options_for, set_team_words, team_words
from ..symmetry.stored.sources import sources_in
from ..symmetry.stored.status import Watch
from ..symmetry.update.steps import Update
from ..symmetry.update.symmetrize import Remedy, detach_all, resolve, symmetrize
from .base import FRESH, BaseOperator, EditsSelection, in_object_mode, refuse
from .long_running import LongRunning

watch = Watch(results.redraw)


class ChoosesSymmetry:
    symmetry: choices.symmetry(options=FRESH)
    count: choices.count(options=FRESH)
    normal: choices.normal(options=FRESH)
    axis: choices.axis(options=FRESH)
    point: choices.point(options=FRESH)

    def completed(self: Any, source: Collection | None, keys: tuple[str, ...]) -> dict[str, Any]:
        """Left on the operator too, for the redo panel and the plane that it shows."""
        given = {key: getattr(self, key) for key in keys if self.given(key)}
        given |= {key: given[key][:] for key in ("normal", "axis", "point") if key in given}
        options = dict(options_for(source, given))
        for key in keys:
            setattr(self, key, options[key])
        return options


def draw_place(layout: UILayout, options: Any) -> None:
    """Greyed where the symmetry has no use for one, so that nothing moves."""
    mirrors = options.symmetry == "MIRROR"
    used = {"point": True, "normal": mirrors, "axis": not mirrors or options.count == 4}
    for key, is_used in used.items():
        column = layout.column()
        column.active = is_used
        column.prop(options, key)


class ChangesCopies(LongRunning):
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return in_object_mode(cls)

    def tell_of(self, update: Update, summary: str = "") -> None:
        watch.stop()
        self.tell("", Outcome(0, update.notes), summary or update.summary)


class Symmetrize(ChoosesSymmetry, ChangesCopies):
    """Build the rest of a level from one collection, or bring those copies up to date"""

    bl_idname = "spirit_level.symmetrize"
    bl_label = "Symmetrize"

    collection: StringProperty(
        name="Source", description="The collection that the other parts follow", options=FRESH
    )
    forward: choices.forward(options=FRESH)
    share_meshes: choices.share_meshes(options=FRESH)
    keep_modifiers: choices.keep_modifiers(options=FRESH)

    def steps(self, context: Context) -> Steps[bool]:
        source = collection_named(self.collection) if self.collection else collection_in_focus()
        if source is None:
            raise SpiritLevelError(
                "put the part that you build in a collection, and click that in the Outliner"
            )
        self.collection = source.name
        update = yield from symmetrize(source, self.completed(source, OPTION_KEYS))
        self.tell_of(update)
        # For a script, a level that is up to date is a success.
        return update.wrote or not present(self.options).is_invoke

    def draw(self, context: Context) -> None:
        layout = present(self.layout)
        layout.use_property_split = True
        layout.prop_search(self, "collection", bpy.data, "collections")
        layout.row().prop(self, "symmetry", expand=True)
        layout.prop(self, "count")
        draw_place(layout, self)
        layout.row().prop(self, "forward", expand=True)
        layout.prop(self, "share_meshes")
        layout.prop(self, "keep_modifiers")


_REMEDIES = (
    ("RESET", "Reset", "Make the copy the image of its source again, without its own edits"),
    (
        "KEEP",
        "Keep",
        "Keep the copy's own edits, and take it off the list. The rest goes on following",
    ),
    ("DETACH", "Detach", "Make the copy your own, so that no update changes or deletes it"),
)


class ResolveCopies(ChangesCopies):
    """Reset, keep or detach the selected copies"""

    bl_idname = "spirit_level.resolve_copies"
    bl_label = "Reset or Detach Copies"
    bl_options = {"UNDO"}

    remedy: EnumProperty(name="Remedy", items=_REMEDIES, options=FRESH)
    name: StringProperty(description="The one object, in place of the selection", options=FRESH)

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        return next(text for key, _, text in _REMEDIES if key == properties.remedy)

    def steps(self, context: Context) -> Steps[bool]:
        named = bpy.data.objects.get(self.name)
        objects = set(filter(None, [named] if self.name else context.selected_objects))
        sources, remedy = sources_in(current_scene().collection), Remedy[self.remedy]
        update = yield from resolve(sources, objects, remedy)
        if update is None:
            self.say("WARNING", "select a copy first, or the source of one that was deleted")
            return False
        verb = {Remedy.KEEP: "Kept", Remedy.DETACH: "Detached"}.get(remedy)
        self.tell_of(update, f"{verb} {counted(update.changed, 'object')}" if verb else "")
        return True


class DetachAll(BaseOperator):
    """End this collection's symmetry. Its copies stay as they are, and become your own"""

    bl_idname = "spirit_level.detach_all"
    bl_label = "Detach All"
    bl_options = {"UNDO"}

    collection: StringProperty(name="Source", options=FRESH)

    @classmethod
    def poll(cls, context: Context) -> bool:
        has_source = any(map(is_source, bpy.data.collections))
        return has_source or refuse(cls, "No collection has been symmetrized")

    def invoke(self, context: Context, event: Event) -> set[Any]:
        return window_manager().invoke_confirm(self, event)

    def run(self, context: Context) -> bool:
        source = collection_named(self.collection) if self.collection else collection_in_focus()
        if source is None or not is_source(source):
            self.say("WARNING", "click a symmetrized collection in the Outliner first")
            return False
        detach_all(source)
        self.say("INFO", f'The copies of "{source.name}" no longer follow it')
        return True


class LeaveOut(EditsSelection):
    """Keep the selected objects out of Symmetrize and Check Symmetry, or take them in again"""

    bl_idname = "spirit_level.leave_out"
    bl_label = "Leave Out of Symmetry or Take In"
    bl_options = {"UNDO"}

    def run(self, context: Context) -> None:
        objects = [obj for obj in context.selected_objects if not obj.library]
        left_out = not all(collider_settings(obj).left_out for obj in objects)
        for obj in objects:
            editable_collider_settings(obj).left_out = left_out
        self.say(
            "INFO", f"{'Left out' if left_out else 'Took in'} {counted(len(objects), 'object')}"
        )


class EditTeams(BaseOperator):
    """Change the list of words that are swapped in copies"""

    bl_idname = "spirit_level.edit_teams"
    bl_label = "Edit Word Pairs"
    bl_options = {"UNDO", "INTERNAL"}

    add: IntProperty(description="How many empty pairs to add", min=0, max=1, options=FRESH)
    remove: IntProperty(description="The place of a pair to remove", default=-1, options=FRESH)

    def run(self, context: Context) -> None:
        settings = settings_in_focus()
        pairs = [pair for index, pair in enumerate(team_words(settings)) if index != self.remove]
        set_team_words(settings, pairs + [("", "")] * self.add)


CLASSES = (Symmetrize, ResolveCopies, DetachAll, LeaveOut, EditTeams)
