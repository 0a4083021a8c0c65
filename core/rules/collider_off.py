"""A collider that has left the mesh that it belongs to.

Colliders are often smaller or larger than their meshes on purpose, so a shift counts only where
the collider sticks out on one side, and leaves the mesh bare on the other.
"""

from math import hypot
from operator import sub

from ..maths.linalg import Matrix, transform_point
from ..progress import Steps, each
from ..scene.changes import Change, Fix, Move, Put
from ..scene.findings import Figure, Finding
from ..scene.node import Node
from ..solid.boxes import box_around
from .characters import is_character
from .geometry import Box, box_under, middle_of, sides_of
from .level import Level
from .props import Prop, find_props, is_drawn
from .rule import COLLIDERS, MESHES, Rule

# In metres, and as shares of the mesh's size: the shift that counts for a collider of the mesh's
# own size, and for any other.
_SAME_SIZE_SHIFT, _OTHER_SHIFT = (0.1, 0.03), (0.25, 0.5)
_SAME_SIZE = 0.1


def _find(level: Level) -> Steps[list[Finding]]:
    props = [prop for prop in level.shared(find_props) if not any(map(is_drawn, prop.holders))]
    found = yield from each(lambda prop: _check(level, prop), props)
    return [finding for finding in found if finding]


def _check(level: Level, prop: Prop) -> Finding | None:
    shapes = _collider_box(prop.holders)
    # Most props are cleared by their meshes' own bounds, with no vertex read.
    rough = _mesh_box(level, prop, exact=False)
    if len(prop.holders) == 1 and _holds(level, shapes, rough):
        return None
    # A character's capsule is fitted to its walk, and not to its pose at rest.
    is_loose = is_character(level, prop.holders[0].colliders[0])
    is_doubtful = _is_unlike(level, rough, shapes) or _shift(level, rough, shapes, is_loose)
    if not (is_doubtful or _strays(level, prop, rough)) and _is_upright(prop):
        return None
    if _parts_move(prop) or _is_partly_unread(level, prop):
        return None
    mesh = _mesh_box(level, prop, exact=True)
    is_off = _shift(level, mesh, shapes, is_loose) or _is_turned(level, prop, mesh, shapes)
    culprits = _strays(level, prop, mesh) or (prop.holders if is_off else [])
    return _finding(level, prop, culprits, mesh) if culprits else None


def _holds(level: Level, shapes: Box, mesh: Box) -> bool:
    half, margin = len(mesh) // 2, _SAME_SIZE_SHIFT[0] * level.scene.metre / 2
    return max(*map(sub, shapes[:half], mesh), *map(sub, mesh[half:], shapes[half:])) <= margin


def _parts_move(prop: Prop) -> bool:
    lineages = [{*node.lineage()} for node in (*prop.meshes, *prop.holders)]
    return any(node.is_animated for node in set.union(*lineages) - set.intersection(*lineages))


def _is_partly_unread(level: Level, prop: Prop) -> bool:
    """What was not read beside it may be its mesh."""
    parent = prop.holders[0].parent
    prefix = f"{parent.name}/" if parent and parent.parent else ""
    return not prop.is_named and any(
        part.place is None or part.place.node.startswith(prefix) for part in level.scene.unread
    )


def _is_upright(prop: Prop) -> bool:
    """Whether its meshes' bounds stay tight under their matrices."""
    rows = (row for node in prop.meshes for row in node.world[:3])
    return all(sorted(map(abs, row[:3]))[1] < 1e-3 * max(map(abs, row[:3])) for row in rows)


def _collider_box(holders: list[Node]) -> Box:
    return box_around(collider.shape.bounds for node in holders for collider in node.colliders)


def _mesh_box(level: Level, prop: Prop, exact: bool) -> Box:
    box = box_around(_drawn_box(node, node.world, exact) for node in prop.meshes)
    return (*(box[axis] for axis in level.axes), *(box[axis + 3] for axis in level.axes))


def _drawn_box(node: Node, world: Matrix, exact: bool) -> Box:
    assert node.drawing
    mesh = node.drawing.mesh
    if not exact or not mesh.triangles.points:
        return box_under(world, mesh.bounds)
    points = mesh.triangles.points
    rows = [[a * x + b * y + c * z for x, y, z in points] for a, b, c, _ in world[:3]]
    origin = transform_point(world, (0, 0, 0))
    return tuple(end(row) + at for end in (min, max) for row, at in zip(rows, origin, strict=True))


def _shift(level: Level, mesh: Box, shapes: Box, is_loose: bool) -> bool:
    half, metre = len(mesh) // 2, level.scene.metre
    sides = sides_of(mesh)
    is_same_size = all(
        abs(ours - theirs) <= _SAME_SIZE * max(ours, metre / 2)
        for ours, theirs in zip(sides, sides_of(shapes), strict=True)
    )
    least, share = _SAME_SIZE_SHIFT if is_same_size and not is_loose else _OTHER_SHIFT
    for axis, side in enumerate(sides):
        low, high = shapes[axis] - mesh[axis], shapes[axis + half] - mesh[axis + half]
        if low * high > 0 and min(abs(low), abs(high)) > max(least * metre, share * side):
            return True
    return False


def _is_unlike(level: Level, mesh: Box, shapes: Box) -> bool:
    """Whether the collider is much the longer along one axis, and the mesh along another."""
    excess = [ours - theirs for ours, theirs in zip(sides_of(mesh), sides_of(shapes), strict=True)]
    return min(max(excess), -min(excess)) > 2 * _OTHER_SHIFT[0] * level.scene.metre


def _is_turned(level: Level, prop: Prop, mesh: Box, shapes: Box) -> bool:
    """One of them was turned without the other, if the mesh's own turn makes the collider fit."""
    return _is_unlike(level, mesh, shapes) and bool(
        _back_at_the_origin(level, prop, prop.holders, mesh)
    )


def _strays(level: Level, prop: Prop, mesh: Box) -> list[Node]:
    """Of several pieces, those that no longer even touch the mesh."""
    half, margin = len(mesh) // 2, _OTHER_SHIFT[0] * level.scene.metre

    def is_apart(box: Box) -> bool:
        return any(
            max(box[i] - mesh[i + half], mesh[i] - box[i + half]) > margin for i in range(half)
        )

    return [node for node in prop.holders if prop.is_named and is_apart(_collider_box([node]))]


def _finding(level: Level, prop: Prop, culprits: list[Node], mesh: Box) -> Finding:
    owner, first = prop.meshes[0], culprits[0]
    start, end = middle_of(_collider_box(culprits)), middle_of(mesh)
    offset = [goal - at for at, goal in zip(start, end, strict=True)]
    distance = hypot(*offset)
    changes = _back_at_the_origin(level, prop, culprits, mesh)
    if not changes and len(culprits) == len(prop.holders):
        changes = [Move(node, level.in_world(offset)) for node in culprits]
    can_fix = changes and not any(node.is_inherited for node in culprits)
    is_shifted = distance > _SAME_SIZE_SHIFT[0] * level.scene.metre
    fault = f"{level.length(distance)} off" if is_shifted else "turned away from"
    return Finding(
        "collider_off",
        (first.name, owner.name),
        f'the collider "{first.label}" is {fault} its mesh "{owner.label}"',
        {"distance": distance, "point": start},
        nodes=(first, owner, *culprits[1:]),
        fixes=(Fix(f'Put "{first.label}" Back', tuple(changes)),) if can_fix else (),
        figure=Figure(lines=[(level.in_world(start), level.in_world(end))]),
    )


def _back_at_the_origin(level: Level, prop: Prop, culprits: list[Node], mesh: Box) -> list[Change]:
    """A collider that was modelled in place shares its mesh's origin, and its turn."""
    world = prop.meshes[0].world
    if not (level.scene.is_solid and all(node.drawing for node in culprits)):
        return []
    boxes = [_drawn_box(node, world, exact=True) for node in culprits]
    boxes += [_collider_box([node]) for node in prop.holders if node not in culprits]
    margin = _SAME_SIZE * max(sides_of(mesh))
    if max(abs(a - b) for a, b in zip(box_around(boxes), mesh, strict=True)) > margin:
        return []
    return [Put(node, world) for node in culprits]


COLLIDER_OFF = Rule(
    "collider_off",
    "Colliders Off Their Mesh",
    ("collider off its mesh", "colliders off their meshes"),
    _find,
    finds="A collider that has left the mesh that it belongs to, by its parent, name or body.",
    why="Players walk through the prop, and bump into thin air beside it.",
    example="A crate that was moved without its `UCX_Crate`.",
    remedy="Move the collider back, and make it the mesh's child.",
    needs=(COLLIDERS, MESHES),
    fix="Puts the collider back.",
)
