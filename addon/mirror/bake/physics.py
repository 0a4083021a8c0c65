"""The physics settings that have a side or a sense of turning. Any kind of object may have them."""

from bpy.types import Object

from ...write.setting_edits import SettingEdits


def mirror_force_field(edits: SettingEdits, obj: Object) -> None:
    """A field that turns about its axis turns the other way in a mirror."""
    field = obj.field
    if field and (
        field.type == "VORTEX" or (field.type == "MAGNET" and field.shape not in ("POINT", "LINE"))
    ):
        edits.scale(field, "strength", -1.0)


def flip_joint(edits: SettingEdits, obj: Object) -> None:
    """A rigid body constraint's limits and motor go by its object's own axes."""
    if joint := obj.rigid_body_constraint:
        for limit in ("lin_x", "ang_y", "ang_z"):
            edits.negate_range(joint, f"limit_{limit}_lower", f"limit_{limit}_upper")
        edits.scale(joint, "motor_lin_target_velocity", -1.0)
