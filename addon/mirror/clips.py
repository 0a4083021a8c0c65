"""A rig's actions that are assigned to nothing. Exporters write them as clips all the same."""

from collections.abc import Mapping
from typing import Any

from bpy.types import Action, Object

from ..notes import Note
from ..scene.animation import curves_in, unassigned_actions
from ..scene.relations import is_linked, objects_in_use
from ..write.actions import ActionEdits
from ..write.setting_edits import SettingEdits


def mirror_spare_clips(actions: ActionEdits, flipped: Mapping[Object, SettingEdits]) -> list[Note]:
    """Those that only flipped rigs could play are mirrored. Returns notes on the others."""
    if not flipped:
        return []
    others = (obj for obj in objects_in_use() if obj.pose and obj not in flipped)
    shared = {clip for rig in others for clip in unassigned_actions(rig)}
    done, notes = set(), []
    for rig, edits in flipped.items():
        for clip in unassigned_actions(rig):
            action, slot = clip
            if clip in shared or is_linked(action) or not _moves_only_bones(action, slot):
                text = "has a spare action that was not mirrored. Put it in an NLA track first"
                if action.users:
                    notes.append(Note(rig.name, text, detail=action.name))
            elif clip not in done:
                done.add(clip)
                edits.carry_to_action(actions, action, slot)
    return notes


def _moves_only_bones(action: Action, slot: Any) -> bool:
    return all(curve.data_path.startswith("pose.bones") for curve in curves_in(action, slot))
