"""Flipping an armature's X axis: its bones, and the pose that goes with them."""

from typing import Any

import bpy
from bpy.types import Armature, Object

from ...access import present
from ...scene.stage import staged
from ...write.placement import flip_rotation
from ...write.setting_edits import SettingEdits

_FLIP = (-1.0, 1.0, 1.0)
_BENDY = ("bbone_curveinx", "bbone_curveoutx", "bbone_rollin", "bbone_rollout")


def flip_armature(armature: Armature) -> None:
    """In Edit Mode, since `Armature.transform` gives child bones the wrong roll."""
    holder = bpy.data.objects.new(armature.name, armature)
    try:
        with staged([holder]) as stage:
            layer = stage.scene.view_layers[0]
            layer.update()
            layer.objects.active = holder
            focus: dict[str, Any] = dict.fromkeys(
                ("object", "active_object", "edit_object"), holder
            )
            with bpy.context.temp_override(scene=stage.scene, view_layer=layer, **focus):
                bpy.ops.object.mode_set(mode="EDIT")
                try:
                    _flip_edit_bones(armature)
                finally:
                    bpy.ops.object.mode_set(mode="OBJECT")
    finally:
        bpy.data.objects.remove(holder)


def _flip_edit_bones(armature: Armature) -> None:
    symmetric, armature.use_mirror_x = armature.use_mirror_x, False
    # Moving one bone drags those connected to it, so all are read before any is written.
    rests = [(b, b.head.copy(), b.tail.copy(), b.z_axis.copy()) for b in armature.edit_bones]
    for bone, head, tail, _ in rests:
        bone.head, bone.tail = (-head.x, head.y, head.z), (-tail.x, tail.y, tail.z)
    for bone, _, _, z_axis in rests:
        bone.align_roll((-z_axis.x, z_axis.y, z_axis.z))
        for key in _BENDY:
            setattr(bone, key, -getattr(bone, key) + 0.0)
    armature.use_mirror_x = symmetric


def flip_pose(edits: SettingEdits, obj: Object) -> None:
    for bone in present(obj.pose).bones:
        edits.scale(bone, "location", _FLIP)
        flip_rotation(edits, bone, _FLIP)
        for key in _BENDY:
            edits.scale(bone, key, -1.0)
        for axis in "yz":
            edits.negate_range(bone, f"ik_min_{axis}", f"ik_max_{axis}")
        if bone.custom_shape:
            edits.scale(bone, "custom_shape_translation", _FLIP)
            edits.scale(bone, "custom_shape_rotation_euler", (1.0, -1.0, -1.0))
            edits.scale(bone, "custom_shape_scale_xyz", _FLIP)
