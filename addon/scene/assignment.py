"""Which object gets which of many named transforms, and what finds no partner."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from bpy.types import Object

from ...core.edit.notes import Note
from ...core.formats.layout_matching import Matches, exported_roots, match_names, world_matrices
from ...core.formats.layouts import Layout
from ...core.maths.engines import Engine
from ...core.maths.linalg import IDENTITY, Matrix, chain, inverse
from ...core.transforms.parsing import Pasted, in_blender_space
from ...core.transforms.readers import Reading
from ..access import current_layer, current_scene
from .appearance import same_place
from .engine_space import content_offset, for_engine, is_skinned
from .geometry import makes_instances
from .matrices import SceneMatrices
from .relations import depends_on, instanced_collection, with_instanced

_NO_OBJECT = "is not in the scene"


class Assignment(NamedTuple):
    transforms: dict[Object, Pasted]
    local: set[Object]
    """Those whose transform is relative to their parent."""
    unmatched: list[Note]


def assign_set(
    named: Mapping[str, Pasted], local: bool, selected: Sequence[Object], source: str
) -> Assignment:
    """To the selected objects, or to all if none is. `source` is what a note calls the set."""
    transforms = {o: named[o.name] for o in selected or current_scene().objects if o.name in named}
    unmatched = [Note(o.name, f"is not in the {source}") for o in selected if o not in transforms]
    if not selected:
        unmatched = [Note(name, _NO_OBJECT) for name in named.keys() - {o.name for o in transforms}]
    return Assignment(transforms, set(transforms) if local else set(), unmatched)


def assign_layout(layout: Layout, selected: Sequence[Object], source: str) -> Assignment:
    """Names are matched in the whole scene, so that the selection cannot change a match."""
    current_layer().update()
    engine, nodes = layout
    objects = {obj.name: obj for obj in current_scene().objects}
    instancers = _instancers_by_part(objects.values())
    parents = {name: obj.parent.name if obj.parent else None for name, obj in objects.items()}
    matches = match_names(nodes, dict.fromkeys(instancers) | parents, instancers)
    for index in [index for index, name in matches.objects.items() if name not in objects]:
        del matches.objects[index]

    def current(name: str) -> Matrix:
        return _in_engine(objects[name], engine, local=True)

    placed = list(nodes)
    for index, name in matches.objects.items():
        node, parent = nodes[index], objects[name].parent
        holder = None if node.parent is None else matches.objects.get(node.parent)
        if parent and holder == parent.name and instanced_collection(parent):
            placed[index] = node._replace(local=_under_instancer(objects[name], node.local, engine))
    worlds = world_matrices(placed, matches.objects, current)
    asked = {obj.name for obj in selected} or set(objects)
    result = Assignment({}, set(), list(_unmatched(layout, matches, asked, bool(selected), source)))
    for index, name in matches.objects.items():
        obj, node, matrix = objects[name], nodes[index], worlds[index]
        # A skinned mesh has no transform in an engine: it goes with its rig.
        if name not in asked or node.local is None or is_skinned(obj):
            continue
        on_bone = node.parent is not None and nodes[node.parent].is_bone
        if on_bone and obj.parent and obj.parent_type == "BONE":
            matrix = node.local  # It follows the pose that Blender shows, which the file lacks.
            result.local.add(obj)
        if matrix is None:
            text = f"was left alone, because the {source} does not say where its parent is"
            result.unmatched.append(Note(name, text))
        else:
            result.transforms[obj] = in_blender_space(Reading(engine, matrix))
    return result


def _in_engine(obj: Object, engine: Engine, local: bool) -> Matrix:
    return engine.from_blender(for_engine(obj, engine, local, SceneMatrices([obj])))


def _under_instancer(child: Object, local: Matrix | None, engine: Engine) -> Matrix:
    """Takes back what the glTF exporter does to an instancer's own children.

    It shifts them by the prefab's offset, and in Blender 4 writes their world matrix as the local.
    """
    if local is None or same_place(local, _in_engine(child, engine, local=False)):
        local = _in_engine(child, engine, local=True)
    return chain(engine.from_blender(inverse(content_offset(child.parent, engine))), local)


def _instancers_by_part(objects: Iterable[Object]) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for obj in with_instanced(objects):
        content = instanced_collection(obj)
        parts = set(content.all_objects) if content else set()
        if makes_instances(obj):
            parts |= depends_on(obj) - {obj.parent}
        for part in parts:
            found.setdefault(part.name, set()).add(obj.name)
    return found


def _unmatched(
    layout: Layout, matches: Matches, asked: set[str], chosen: bool, source: str
) -> Iterator[Note]:
    """Only what the user asked for is a warning: the `chosen` objects, or else the whole file."""
    for name in asked & matches.ambiguous:
        yield Note(name, "was left alone, because its name has more than one match")
    parts = set(matches.instanced.values())
    for name in asked - matches.ambiguous - set(matches.objects.values()):
        part = "was left alone, because it is part of a prefab. Its instances are moved whole"
        yield Note(name, part if name in parts else f"is not in the {source}", chosen)
    known = {*matches.objects, *matches.contested, *matches.instanced}
    holders = {node.parent for node in layout.nodes}
    roots = exported_roots(layout.nodes, matches.objects)
    for index, node in enumerate(layout.nodes):
        is_frame = index in holders and node.parent is None and node.local == IDENTITY
        listed = node.local is not None and not node.is_bone and not is_frame
        if index in roots:
            if node.local not in (None, IDENTITY):
                yield Note(node.name, "holds the whole scene, so its own move was left out", False)
        elif listed and index not in known:
            yield Note(node.name, _NO_OBJECT, not chosen)
