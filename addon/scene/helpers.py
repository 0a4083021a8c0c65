"""Which objects are no part of the level, and which of the others the player sees."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from bpy.types import BooleanModifier, Collection, LayerCollection, Object

from ...core.scene.marks import is_never_drawn, is_not_imported, names_colliders, words_of
from ..access import current_layer, is_marked_collection
from .colliders.marks import Marks
from .geometry import MESH_LIKE
from .matrices import NearestAbove
from .relations import instanced_collection, with_instanced


class Helpers:
    """Of the current scene, as it stands."""

    def __init__(self, objects: Sequence[Object], marks: Marks, stand_ins: set[Object]) -> None:
        self._stand_ins = stand_ins
        self._objects, self._marks = objects, marks
        self._everything = with_instanced(objects)
        self._not_imported = NearestAbove(lambda obj: is_not_imported(obj.name))
        self._shown_in: dict[Collection, set[Object]] = {}
        self.cutters = set(self._cutters())
        """Also inside instances."""
        self.kit = set(self._kit())
        """They count only where they are instanced."""

    @cached_property
    def in_scene(self) -> set[Object]:
        found = {obj for obj in self._objects if self.is_dropped(obj)}
        return found | self.kit | self._stand_ins

    @property
    def in_use(self) -> set[Object]:
        """All that the level shows, in the scene or in its instances."""
        placed = with_instanced(obj for obj in self._objects if obj not in self.in_scene)
        return placed - self.cutters

    def is_dropped(self, obj: Object) -> bool:
        """Wherever it is placed."""
        return obj in self.cutters or bool(self._not_imported(obj))

    def is_drawn(self, obj: Object) -> bool:
        """Whether it is meant to be seen, if it is not hidden."""
        is_proxy = obj.display_type == "WIRE" or self._marks.only_collides(obj)
        return not (is_proxy or is_never_drawn(obj.name))

    def is_hidden(self, obj: Object, content: Collection | None = None) -> bool:
        """In the scene, or in an instance of `content`."""
        if obj.hide_render or obj.hide_viewport:
            return True
        if content is None:
            return obj not in self._shown or obj.hide_get()
        if content not in self._shown_in:
            self._shown_in[content] = set(_shown_members(content))
        return obj not in self._shown_in[content]

    @cached_property
    def _shown(self) -> set[Object]:
        layers = [current_layer().layer_collection]
        for layer in layers:
            layers += [child for child in layer.children if not _is_put_away(child)]
        return {obj for layer in layers for obj in layer.collection.objects}

    def _cutters(self) -> Iterator[Object]:
        """A Boolean's operand is also a prop only if it is in sight, and marked to collide."""
        operands: set[Object] = set()
        for modifier in (m for obj in self._everything for m in obj.modifiers):
            if not isinstance(modifier, BooleanModifier):
                continue
            if modifier.operand_type == "COLLECTION" and modifier.collection:
                operands.update(set(modifier.collection.all_objects) - {modifier.id_data})
            elif modifier.operand_type == "OBJECT" and modifier.object:
                operands.add(modifier.object)
        for layer in _layers_below(current_layer().layer_collection):
            if _is_put_away(layer) and {"cutter", "cutters"} & set(words_of(layer.name)):
                operands.update(layer.collection.all_objects)
        for obj in operands:
            is_prop = self._marks.is_marked_itself(obj) and obj.display_type != "WIRE"
            if not is_prop or self.is_hidden(obj):
                yield obj

    def _kit(self) -> Iterator[Object]:
        """What is excluded, or hidden beside what is instanced; but for the level's colliders."""
        contents = {c for obj in self._everything if (c := instanced_collection(obj))}
        instanced = {obj for content in contents for obj in content.all_objects}
        in_level: set[Object] = set()
        shelved: set[Object] = set()
        layers = [current_layer().layer_collection]
        for layer in layers:
            in_level.update(layer.collection.objects)
            for child in layer.children:
                if self._is_shelf(child, instanced):
                    shelved.update(child.collection.all_objects)
                else:
                    layers.append(child)
        for obj in shelved - in_level:
            if obj in instanced or self._marks.prop_of(obj) not in in_level:
                yield obj

    def _is_shelf(self, layer: LayerCollection, instanced: set[Object]) -> bool:
        if not _is_put_away(layer):
            return False
        members = layer.collection.all_objects
        if not instanced.isdisjoint(members):
            return True
        if not layer.exclude or is_marked_collection(layer.collection):
            return False
        meshes: Iterable[Object] = (obj for obj in members if obj.type in MESH_LIKE)
        collides = [self._marks.only_collides(obj) for obj in meshes]
        return not (names_colliders(layer.name) or (collides and all(collides)))


def _is_put_away(layer: LayerCollection) -> bool:
    content = layer.collection
    return layer.exclude or layer.hide_viewport or content.hide_viewport or content.hide_render


def _layers_below(layer: LayerCollection) -> Iterator[LayerCollection]:
    for child in layer.children:
        yield child
        yield from _layers_below(child)


def _shown_members(content: Collection) -> Iterator[Object]:
    yield from content.objects
    for child in content.children:
        if not (child.hide_render or child.hide_viewport):
            yield from _shown_members(child)
