"""A scratch scene on which any object can be evaluated, hidden or not, on any frame.

Its dependency graph is never the active one, so nothing is written back to the user's objects.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, cast

import bpy
from bpy.types import FCurve, Object, Scene

from ..access import current_scene, present
from .animation import animated_paths

_LEVELLED = (bpy.types.SubsurfModifier, bpy.types.MultiresModifier)


def instanced_children(obj: Object) -> tuple[Object, ...]:
    """Those that it repeats on its vertices or faces."""
    return obj.children if obj.instance_type in ("VERTS", "FACES") else ()


class Stage:
    def __init__(self, scene: Scene, frame: int, subframe: float) -> None:
        self.scene, self._now = scene, (frame, subframe)
        self.actors: dict[Object, Object] = {}
        """For each object, itself or the copy that is evaluated in its place."""

    @property
    def depsgraph(self) -> Any:
        return self.scene.view_layers[0].depsgraph

    def evaluate(self, frame: int | None = None) -> None:
        frame, subframe = self._now if frame is None else (frame, 0.0)
        self.scene.frame_set(frame, subframe=subframe)

    def evaluated(self, obj: Object) -> Object:
        return self.actors[obj].evaluated_get(self.depsgraph)


class LiveStage(Stage):
    """The user's own scene as it stands, with the changes that are not keyed. For shown objects."""

    def __init__(self, objects: Iterable[Object]) -> None:
        scene = current_scene()
        super().__init__(scene, scene.frame_current, scene.frame_subframe)
        self.actors = {obj: obj for obj in objects}

    @property
    def depsgraph(self) -> Any:
        return bpy.context.evaluated_depsgraph_get()


def renders_otherwise(obj: Object) -> bool:
    """Whether its modifiers give a render another mesh than the viewport."""
    return any(
        m.show_render != m.show_viewport
        or (isinstance(m, _LEVELLED) and m.show_render and m.levels != m.render_levels)
        for m in obj.modifiers
    )


def _show_as_rendered(obj: Object) -> None:
    for modifier in obj.modifiers:
        modifier.show_viewport = modifier.show_render
        if isinstance(modifier, _LEVELLED):
            modifier.levels = modifier.render_levels


@contextmanager
def staged(objects: Iterable[Object], as_rendered: bool = False) -> Iterator[Stage]:
    """With `as_rendered`, each has the modifiers that a render shows."""
    home, scene = current_scene(), bpy.data.scenes.new(".Spirit Level stage")
    stage = Stage(scene, home.frame_current, home.frame_subframe)
    try:
        scene.render.fps, scene.render.fps_base = home.render.fps, home.render.fps_base
        for obj in objects:
            hidden_by_keys = "hide_viewport" in animated_paths(obj)
            altered = obj.hide_viewport or hidden_by_keys or as_rendered
            stage.actors[obj] = actor = obj.copy() if altered else obj
            if altered:
                actor.hide_viewport = False
            if as_rendered:
                _show_as_rendered(actor)
            if hidden_by_keys:  # A driver overrules keys.
                actor.driver_remove("hide_viewport")
                present(cast(FCurve, actor.driver_add("hide_viewport")).driver).expression = "0"
            scene.collection.objects.link(actor)
        for child in {child for obj in stage.actors for child in instanced_children(obj)}:
            if stage.actors.get(child) != child:
                scene.collection.objects.link(child)
        yield stage
    finally:
        bpy.data.scenes.remove(scene)
        if copies := [actor for obj, actor in stage.actors.items() if actor != obj]:
            bpy.data.batch_remove(copies)
