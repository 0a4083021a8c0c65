"""A level made ready for an engine: seams merged, holes cut, pieces convex."""

from collections.abc import Callable, Iterator, Sequence

from ..flat.box_tree import build_tree, leaves_near, spatially_sorted
from ..flat.outline.areas import edges_of
from ..flat.outline.fitting import as_rect_if_one
from ..flat.outline.merge import merge_parts
from ..flat.outline.pieces import checked_corner_limit, convex_within, without_holes
from ..flat.predicates import bounds_of, extent, grown
from ..flat.queries import Relation, relate
from ..flat.shapes import Compound, Polygon, Shape, parts_of
from ..maths.tolerances import FLOAT64_NOISE
from ..rules.pairs import collider_order
from ..scene.collider import Collider
from ..scene.physics import BodyKind
from ..scene.scene import Scene
from ..scene.settings import Settings


def merged_level(level: Scene) -> Scene:
    """Static colliders of one layer and the same settings become outlines.

    An outline takes the name of the collider at its leftmost corner, which edits elsewhere leave
    alone. A collider that joins no other stays as it is.
    """
    groups: dict[object, list[int]] = {}
    for index, collider in enumerate(level.colliders):
        if collider.physics.kind is BodyKind.STATIC and not collider.physics.one_way:
            groups.setdefault((collider.layer, collider.physics), []).append(index)
    shapes = [list(parts_of(collider.shape)) for collider in level.colliders]
    for members in groups.values():
        members.sort(key=lambda index: collider_order(level.colliders[index]))
        parts = [(index, part) for index in members for part in shapes[index]]
        for index in members:
            shapes[index] = []
        for index, shape in _merged(parts, level.settings):
            shapes[index].append(shape)
    colliders = zip(level.colliders, shapes, strict=True)
    return level._replace(colliders=[_reshaped(c, own, moved=True) for c, own in colliders if own])


def convex_level(level: Scene, max_vertices: int) -> Scene:
    """A collider that must be cut becomes a compound of its pieces."""
    limit = checked_corner_limit(max_vertices)
    return _cut(
        level, lambda shape: convex_within(shape, limit, level.y_down, level.settings.allowance)
    )


def holeless_level(level: Scene) -> Scene:
    """A collider with holes becomes a compound of pieces that have none."""
    return _cut(level, lambda shape: without_holes(shape, y_down=level.y_down))


def _cut(level: Scene, pieces_of: Callable[[Shape], list[Shape]]) -> Scene:
    return level._replace(colliders=[_reshaped(c, pieces_of(c.shape)) for c in level.colliders])


def _reshaped(collider: Collider, parts: Sequence[Shape], moved: bool = False) -> Collider:
    """`moved` says that other parts would cover another area than the collider did."""
    if tuple(parts) == parts_of(collider.shape):
        return collider
    shape = parts[0] if len(parts) == 1 else Compound(parts)
    if moved:
        return collider._replace(shape=shape, tile="", span=None)
    return collider._replace(shape=shape, tile="")


def _merged(parts: list[tuple[int, Shape]], rules: Settings) -> Iterator[tuple[int, Shape]]:
    """Each part comes after the index of its collider, and so does each result."""
    results = merge_parts([part for _, part in parts], rules.tolerance, rules.allowance)
    kept: dict[int, list[int]] = {}
    for index, part in reversed(parts):
        kept.setdefault(id(part), []).append(index)
    leaves = [(*part.bounds, place) for place, (_, part) in enumerate(parts) if edges_of(part)]
    tree = build_tree(spatially_sorted(leaves))
    for shape in results:
        if id(shape) in kept:
            yield kept[id(shape)].pop(), shape
            continue
        assert isinstance(shape, Polygon)
        size = extent(shape.bounds)
        corner = grown(bounds_of(shape.points[:1]), 2 * (rules.slack(size) + FLOAT64_NOISE * size))
        near = leaves_near(tree, corner) or leaves_near(tree, shape.bounds)
        members = [parts[place] for place in sorted(leaf[4] for leaf in near)]
        inside = (index for index, part in members if relate(part, shape) is Relation.OVERLAPPING)
        first = members[0][0]
        yield next(inside, first) if len(members) > 1 else first, as_rect_if_one(shape)
