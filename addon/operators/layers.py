"""Adding, removing and assigning collider layers."""

import bpy
from bpy.props import StringProperty
from bpy.types import Context

from ...core.errors import SpiritLevelError
from ...core.wording import counted
from ..access import collider_settings, current_scene, editable_collider_settings, scene_settings
from ..check.live import monitor
from ..check.results import active_row
from ..scene.relations import is_linked, with_instanced
from ..settings.layers import MAX_LAYERS, layer_names
from .base import FRESH, BaseOperator, has_selection, refuse


class AddLayer(BaseOperator):
    """Add a collider layer"""

    bl_idname = "spirit_level.add_layer"
    bl_label = "Add Layer"
    bl_options = {"UNDO"}

    name: StringProperty(
        name="Name", description="The new layer's name", default="Layer", options=FRESH
    )

    @classmethod
    def poll(cls, context: Context) -> bool:
        room = len(scene_settings().layers) < MAX_LAYERS - 1
        return room or refuse(cls, f"There can be {MAX_LAYERS} layers at most")

    def run(self, context: Context) -> None:
        settings = scene_settings()
        number = min(set(range(1, MAX_LAYERS)) - {layer.number for layer in settings.layers})
        layer = settings.layers.add()
        layer.number = number
        layer.name = self.properties.name if self.given("name") else f"Layer {number}"
        settings.active_layer = len(settings.layers) - 1


class RemoveLayer(BaseOperator):
    """Remove this layer, and put its objects on the default one"""

    bl_idname = "spirit_level.remove_layer"
    bl_label = "Remove Layer"
    bl_options = {"UNDO", "INTERNAL"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        settings = scene_settings()
        return 0 <= settings.active_layer < len(settings.layers) or refuse(
            cls, "No layer is chosen"
        )

    def run(self, context: Context) -> None:
        settings = scene_settings()
        number = settings.layers[settings.active_layer].number
        settings.layers.remove(settings.active_layer)
        settings.active_layer = max(0, settings.active_layer - 1)
        # The next layer to be added takes this number, and must not inherit its past.
        for layer in settings.layers:
            layer.may_overlap[number] = False
        # Layers are a scene's own, so only what belongs to other scenes alone keeps the number.
        others = (scene for scene in bpy.data.scenes if scene != current_scene())
        foreign = {obj for scene in others for obj in scene.objects} - with_instanced(
            current_scene().objects
        )
        for obj in bpy.data.objects:
            if collider_settings(obj).layer_number == number and not (
                obj in foreign or is_linked(obj)
            ):
                editable_collider_settings(obj).layer_number = 0


class AssignLayer(BaseOperator):
    """Put the selected objects on this layer"""

    bl_idname = "spirit_level.assign_layer"
    bl_label = "Assign to Selected"
    bl_options = {"UNDO"}

    layer: StringProperty(
        name="Layer",
        description="Its name. Left out, it is the one chosen in the list",
        options=FRESH,
    )

    @classmethod
    def poll(cls, context: Context) -> bool:
        return has_selection(cls)

    def run(self, context: Context) -> None:
        settings = scene_settings()
        names, chosen = layer_names(settings), active_row(settings.layers, settings.active_layer)
        name = self.layer or names[chosen.number if chosen else 0]
        number = next((number for number in names if names[number] == name), None)
        if number is None:
            raise SpiritLevelError(f'there is no layer "{name}", only: {", ".join(names.values())}')
        objects = [obj for obj in context.selected_objects if not obj.library]
        for obj in objects:
            editable_collider_settings(obj).layer_number = number
        if monitor.level:
            monitor.check()
        linked = len(context.selected_objects) - len(objects)
        message = f'put {counted(len(objects), "object")} on "{name}"'
        if linked:
            self.say("WARNING", f"{message}; {linked} more are linked from a library, and stay")
        else:
            self.say("INFO", message)


CLASSES = (AddLayer, RemoveLayer, AssignLayer)
