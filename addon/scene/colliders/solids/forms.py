"""The solid that each kind of collider makes of a mesh."""

from functools import cached_property

import numpy as np

from .....core.errors import GeometryError
from .....core.maths.tolerances import ZERO_SCALE
from ..hulls import hull_triangles
from .fitting import (
    BOX_TRIANGLES,
    box_axes,
    box_corners,
    capsule_around,
    round_points,
    sphere_around,
)
from .form import NO_WIRES, Form
from .shell import Shell

_NO_TRIANGLES = np.empty((0, 3), np.int32)


def round_form(centers: np.ndarray, radius: float) -> Form:
    return Form(centers, lambda: Shell(centers, _NO_TRIANGLES), radius=radius)


def hull_form(points: np.ndarray) -> Form:
    return Form(points, lambda: Shell(points, hull_triangles(points)))


POINT = round_form(np.zeros((1, 3)), 0.0)


class Forms:
    """Of one mesh. What does not depend on the matrix is worked out once."""

    def __init__(self, shell: Shell, loose_edges: np.ndarray) -> None:
        self._shell, self._loose_edges = shell, loose_edges

    def make(self, kind: str, linear: np.ndarray, error: float) -> tuple[Form, bool]:
        """And whether it is a stretched sphere. `error` is how deep a dent may pass for convex."""
        lengths = np.linalg.norm(linear, axis=0)
        if np.sort(lengths)[1] < ZERO_SCALE:
            raise GeometryError("it has a scale of zero")
        if kind == "CIRCLE":
            return self._sphere(linear, lengths)
        if kind == "CAPSULE":
            center = linear @ sphere_around(self._shell.points)[0]
            return round_form(
                *capsule_around(self._shell.points @ linear.T, center, linear.T)
            ), False
        mirrored = bool(np.linalg.det(linear) < 0)
        if kind in ("BOX", "RECT"):
            return Form(self._box.points @ linear.T, lambda: self._box, mirrored=mirrored), False
        points = self._shell.points @ linear.T
        if kind == "HULL" or not (len(self._shell.triangles) or len(self._loose_edges)):
            return Form(points, lambda: self._hull, mirrored=mirrored), False
        return Form(
            points,
            lambda: self._shell,
            is_convex=lambda: (
                not len(self._loose_edges) and self._shell.dent * lengths.max() <= error
            ),
            mirrored=mirrored,
            wires=self._loose_edges if len(self._loose_edges) else NO_WIRES,
        ), False

    def _sphere(self, linear: np.ndarray, lengths: np.ndarray) -> tuple[Form, bool]:
        center, radius = sphere_around(self._shell.points)
        size = lengths.max()
        if np.abs(linear.T @ linear - np.eye(3) * size**2).max() <= 2e-5 * size**2:
            return round_form((linear @ center)[None], radius * size), False
        return hull_form(round_points(center[None], radius) @ linear.T), True

    @cached_property
    def _box(self) -> Shell:
        points = self._shell.points
        return Shell(box_corners(points, box_axes(points, self._shell.triangles)), BOX_TRIANGLES)

    @cached_property
    def _hull(self) -> Shell:
        return Shell(self._shell.points, hull_triangles(self._shell.points))
