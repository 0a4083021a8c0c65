"""The picture of the one finding that is being looked at, and the marks of all the others."""

from collections.abc import Iterable, Sequence
from itertools import chain, combinations, islice, product
from math import hypot
from typing import NamedTuple

from ...core.maths import linalg
from ...core.maths.linalg import Vec3, determinant, inverse, is_finite, transform_point
from ...core.scene.changes import Fix, Move, Put
from ...core.scene.findings import Figure, Finding, Severity
from ...core.scene.layout import box_of
from ...core.scene.node import Node
from ...core.scene.tree import Tree
from ...core.solid.boxes import Box, box_around, center_of, size_of
from ..access import current_scene
from ..scene.colliders.models import Axes
from ..scene.props import Props
from .drawing import Strokes
from .level import SceneLevel
from .moves import planned_move
from .shared_region import shared_area, shared_volume
from .wireframes import depth_of, lifted, outline_of

_MOST_NODES, _MOST_MARKS = 50, 2000
_BOX_EDGES = [(a, b) for a, b in combinations(range(8), 2) if (a ^ b) in (1, 2, 4)]


class Focus(NamedTuple):
    finding: Finding
    moving: Strokes
    """The one to look at, which its fix would move."""
    staying: Strokes
    shared_faces: list[Vec3]
    shared_lines: list[Vec3]
    point: Vec3
    region: Box
    """What to frame."""
    destination: Sequence[Vec3] = ()
    arrow: Vec3 | None = None
    """From the point. A shallow overlap's is longer than its move, so that it can be seen."""
    mover: str = ""
    """The object that Separate would move."""
    distance: float = 0.0
    obstacle: str = ""
    """Why it would not move, if so."""
    plane: Axes | None = None
    """Of a level in 2D."""


def focus_on(finding: Finding, level: SceneLevel, swap: bool, tree: Tree | None) -> Focus:
    axes = level.options.axes
    if finding.pair:
        focus = _on_pair(finding, level, swap)
    else:
        focus = _on_nodes(finding, axes, tree or Tree(), chosen_fix(finding, swap))
    return focus._replace(plane=axes if level.options.space == "FLAT" else None)


def chosen_fix(finding: Finding, swap: bool) -> Fix | None:
    return finding.fixes[swap % len(finding.fixes)] if finding.fixes else None


def marks_of(findings: Iterable[Finding], axes: Axes) -> tuple[list[Vec3], Strokes]:
    """Of the errors: their figures' triangles, and their figures' lines with a dot for each."""
    errors = (finding for finding in findings if finding.severity is Severity.ERROR)
    faces, strokes = [], Strokes([], [])
    for finding in islice(errors, _MOST_MARKS):
        figure = finding.figure or Figure()
        faces += chain.from_iterable(figure.triangles)
        strokes.lines.extend(chain.from_iterable(figure.lines))
        if finding.nodes or finding.pair:
            strokes.dots.append(_point_of(finding, axes))
    return faces, strokes


def _point_of(finding: Finding, axes: Axes) -> Vec3:
    point = finding.details.get("point")
    if point and len(point) == 3:
        return point
    if point:
        depth = depth_of(finding.pair[0]) if finding.pair else finding.nodes[0].position[axes[2]]
        return lifted(point, depth, axes)
    if finding.pair:
        return center_of(box_of(finding.pair[0], axes))
    return finding.nodes[0].position if is_finite(finding.nodes[0].world) else (0.0, 0.0, 0.0)


def _on_nodes(finding: Finding, axes: Axes, tree: Tree, fix: Fix | None) -> Focus:
    figure, point = finding.figure or Figure(), _point_of(finding, axes)
    faces, lines = [*chain.from_iterable(figure.triangles)], [*chain.from_iterable(figure.lines)]
    first, *others = finding.nodes[:_MOST_NODES]
    # A patch says more than the boxes round its objects, which would only hide it.
    moving = Strokes([], []) if faces else _outline([first], axes, tree)
    staying = Strokes([], []) if faces else _outline(others, axes, tree)
    region = box_around(place * 2 for place in (point, *faces, *lines, *moving.lines))
    focus = Focus(finding, moving, staying, faces, lines, point, region)
    change = fix and fix.changes[0]
    if isinstance(change, Move):
        matrix = linalg.translation_matrix(change.offset)
    elif isinstance(change, Put) and determinant(change.node.world):
        matrix = linalg.chain(change.world, inverse(change.node.world))
    else:
        return focus
    x, y, z = (
        end - start for start, end in zip(point, transform_point(matrix, point), strict=True)
    )
    if hypot(x, y, z) < size_of(region) / 50:
        return focus
    destination = [transform_point(matrix, place) for place in moving.lines or lines]
    region = box_around([region, *(place * 2 for place in destination)])
    return focus._replace(destination=destination, arrow=(x, y, z), region=region)


def _outline(nodes: Sequence[Node], axes: Axes, tree: Tree) -> Strokes:
    """Of their colliders, or else of the boxes round their meshes."""
    strokes = Strokes([], [])
    for node in nodes:
        members = [node] if node.colliders or node.drawing else tree.family(node)
        for member in islice(members, _MOST_NODES):
            for collider in member.colliders[:_MOST_NODES]:
                lines, dots = outline_of(collider, axes)
                strokes.lines.extend(lines)
                strokes.dots.extend(dots)
            if member.drawing and not member.colliders and is_finite(member.world):
                box = member.drawing.mesh.bounds
                spans = zip(box[:3], box[3:], strict=True)
                corners = [transform_point(member.world, (x, y, z)) for x, y, z in product(*spans)]
                strokes.lines.extend(corners[end] for edge in _BOX_EDGES for end in edge)
    return strokes


def _on_pair(finding: Finding, level: SceneLevel, swap: bool) -> Focus:
    mover, offset, obstacle = _planned(finding, level, swap)
    axes, objects = level.options.axes, current_scene().objects
    carried = {o.name for o in Props(objects).members(objects[mover])} if mover in objects else ()
    moving, staying = sorted(finding.pair, key=lambda collider: collider.name not in carried)
    faces, lines = [], []
    if finding.code == "overlap" and moving.solid:
        faces, lines = shared_volume(moving, staying)
    elif finding.code == "overlap":
        faces = shared_area(moving, staying, axes, depth_of(moving))
    small, large = sorted((box_of(collider, axes) for collider in finding.pair), key=size_of)
    # The smaller alone, where the other would dwarf it.
    region = small if size_of(large) > 3 * size_of(small) > 0 else box_around((small, large))
    strokes, other = (Strokes(*outline_of(collider, axes)) for collider in (moving, staying))
    point, distance = _point_of(finding, axes), hypot(*offset)
    focus = Focus(finding, strokes, other, faces, lines, point, region, mover=mover)
    if not distance:
        return focus._replace(obstacle=obstacle)
    (u, v, w), stretch = offset, max(1, min(moving.size, staying.size) / 3 / distance)
    return focus._replace(
        destination=[(x + u, y + v, z + w) for x, y, z in strokes.lines],
        arrow=(u * stretch, v * stretch, w * stretch),
        distance=distance,
    )


def _planned(finding: Finding, level: SceneLevel, swap: bool) -> tuple[str, Vec3, str]:
    first, second = (current_scene().objects.get(collider.name) for collider in finding.pair)
    if first is None or second is None or finding.code != "overlap":
        return finding.objects[0], (0.0, 0.0, 0.0), ""
    move = planned_move(first, second, level, swap)
    return move.obj.name, move.offset, move.obstacle
