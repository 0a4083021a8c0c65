"""The picture of the one finding that is being looked at."""

from math import hypot
from typing import NamedTuple

import numpy as np
from bpy.types import Object

from ...core.check.findings import Finding
from ...core.check.layout import box_of
from ...core.maths.linalg import Vec3
from ...core.solid.boxes import Box, box_around, size_of
from ..access import current_scene
from ..scene.props import Props
from .drawing import Strokes
from .level import SceneLevel
from .moves import planned_move
from .shared_region import shared_area, shared_volume
from .wireframes import depth_of, lifted, outline_of


class Focus(NamedTuple):
    mover: str
    """The object that Separate would move."""
    distance: float
    obstacle: str
    """Why it would not move, if so."""
    moving: Strokes
    staying: Strokes
    destination: list[Vec3]
    shared_faces: list[Vec3]
    shared_lines: list[Vec3]
    point: Vec3
    arrow: Vec3 | None
    """From the point. A shallow overlap's is longer than its move, so that it can be seen."""


def focus_on(finding: Finding, level: SceneLevel, swap: bool) -> Focus:
    mover, offset, obstacle = _planned(finding, level, swap)
    axes = level.options.axes
    carried = {obj.name for obj in _prop_of(mover)}
    moving, staying = sorted(finding.pair, key=lambda collider: collider.name not in carried)
    strokes = Strokes(*outline_of(moving, axes))
    point, faces, lines = finding.details["point"], [], []
    if moving.solid is None:
        point = lifted(point, depth_of(moving), axes)
    if finding.code == "overlap" and moving.solid:
        faces, lines = shared_volume(moving, staying)
    elif finding.code == "overlap":
        faces = shared_area(moving, staying, axes, depth_of(moving))
    arrow, destination, distance = None, [], hypot(*offset)
    if distance:
        x, y, z = (
            np.array(offset) * max(1, min(moving.size, staying.size) / 3 / distance)
        ).tolist()
        arrow = x, y, z
        destination = [(x + offset[0], y + offset[1], z + offset[2]) for x, y, z in strokes.lines]
    other = Strokes(*outline_of(staying, axes))
    return Focus(mover, distance, obstacle, strokes, other, destination, faces, lines, point, arrow)


def _prop_of(name: str) -> list[Object]:
    objects = current_scene().objects
    return Props(objects).members(objects[name]) if name in objects else []


def _planned(finding: Finding, level: SceneLevel, swap: bool) -> tuple[str, Vec3, str]:
    first, second = map(current_scene().objects.get, finding.objects)
    name, still = finding.objects[0], (0.0, 0.0, 0.0)
    if first is None or second is None or finding.code != "overlap":
        return name, still, ""
    move = planned_move(first, second, level, swap)
    return move.obj.name, move.offset, move.obstacle


def region_of(finding: Finding, level: SceneLevel) -> Box:
    """What to frame: both colliders, or the smaller where the other would dwarf it."""
    small, large = sorted((box_of(c, level.options.axes) for c in finding.pair), key=size_of)
    if size_of(large) > 3 * size_of(small) > 0:
        return small
    return box_around((small, large))
