"""Which collections are sources, and which of their objects are copied."""

from collections.abc import Iterable

from bpy.types import Collection, Object

from ...access import collider_settings, current_layer, current_scene, is_source
from ...derived.records import claims_to_stand_in
from ...scene.colliders.marks import prefab_sources
from ...scene.relations import is_linked


def tree_of(root: Collection, barred: Iterable[Collection] = ()) -> list[Collection]:
    """Parents first. Nothing below a barred collection is listed."""
    tree, seen = [root], {root, *barred}
    for collection in tree:
        new = [child for child in collection.children if child not in seen]
        tree += new
        seen.update(new)
    return tree


def sources_in(root: Collection) -> list[Collection]:
    """Below it. Inner ones first, since their copies may be part of an outer one."""
    found = (c for c in tree_of(root)[1:] if is_source(c) and not is_linked(c))
    return sorted(found, key=lambda source: len(source.children_recursive))


def is_one_of_a_kind(obj: Object) -> bool:
    """A sun, or an object that the user has left out."""
    is_sun = obj.type == "LIGHT" and getattr(obj.data, "type", "") == "SUN"
    return is_sun or collider_settings(obj).left_out


def taking_part(objects: list[Object]) -> list[Object]:
    """Less what a level has only one of, and what is only a prefab's part or a stand-in."""
    scene = current_scene()
    idle = {scene.camera, *prefab_sources(list(scene.objects), current_layer())}
    return [o for o in objects if not (o in idle or is_one_of_a_kind(o) or claims_to_stand_in(o))]
