"""An object's geometry in its own space, and the collider that it makes under a matrix.

Linked duplicates share one model. Its outline along a direction is worked out once, and serves
every copy that is only moved, scaled or turned within the plane.
"""

from collections.abc import Hashable
from contextlib import suppress
from functools import cached_property
from hashlib import blake2b
from itertools import product
from math import hypot, isfinite
from typing import NamedTuple

import numpy as np
from bpy.types import Mesh

from ....core.errors import GeometryError
from ....core.flat.outline.fitting import (
    as_rect_if_one,
    fit_capsule,
    fit_circle,
    fit_hull,
    fit_rect,
)
from ....core.flat.outline.placing import placed, placed_circle
from ....core.flat.predicates import Ring, convex_hull
from ....core.flat.shapes import Circle, Point, Polygon, Shape
from ....core.maths.linalg import IDENTITY, Vec3, cross, dot, normalized
from ....core.maths.tolerances import FLOAT32_ALLOWANCE, ZERO_SCALE
from ....core.solid.fitting import fitted
from ....core.solid.placed import PlacedSolid
from ....core.solid.round import round_triangles
from ....core.solid.solids import is_even
from ..geometry import array_of, positions
from .array_mesh import ArrayMesh
from .hulls import hull_of
from .silhouette import silhouette

_NO_EDGES, _NO_TRIANGLES = np.empty((0, 2), np.int32), np.empty((0, 3), np.int32)
_ROUND_STEPS = 128
_AXES: tuple[Vec3, ...] = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))


Axes = tuple[int, int, int]
"""The world axes that are the plane's first and second, and its normal."""


class Fit(NamedTuple):
    """A collider about the object's origin."""

    shape: Shape
    span: tuple[float, float]
    is_ellipse: bool = False
    solid: PlacedSolid | None = None


class Model:
    def __init__(
        self,
        points: np.ndarray,
        triangles: np.ndarray = _NO_TRIANGLES,
        loose_edges: np.ndarray = _NO_EDGES,
        ring: list[int] | None = None,
        key: Hashable = None,
    ) -> None:
        """`ring` lists the corners of a mesh that is one face and nothing else."""
        self.key = key
        """Equal for meshes of equal geometry."""
        self.points = points
        self.triangles = triangles
        self.loose_edges = loose_edges
        self._ring = ring
        self._views: dict[tuple[str, Vec3], Shape | Ring] = {}
        self._fits: dict[tuple[object, ...], Fit] = {}

    @cached_property
    def mesh(self) -> ArrayMesh:
        key = self.key or self.points.tobytes()
        return ArrayMesh(key, self.points, self.triangles, self.loose_edges)

    @cached_property
    def is_inside_out(self) -> bool:
        """Only a mesh with a negative volume, whose faces' areas cancel, needs a closer look."""
        if len(self.triangles) < 4:
            return False
        a, b, c = (self.points[self.triangles] - self.points[0]).transpose(1, 0, 2)
        areas = np.cross(b - a, c - a)
        cancel = np.abs(areas.sum(0)).max() <= 1e-4 * np.abs(areas).sum()
        return bool(cancel and (a * areas).sum() < 0) and self.mesh.shell.is_inside_out

    def fit(
        self,
        kind: str,
        across: Vec3,
        up: Vec3,
        normal: Vec3,
        error: float,
        axes: Axes | None = None,
    ) -> Fit:
        """The three vectors are rows of the world matrix: the plane's two axes and its normal.

        With `axes`, which says which rows they are, the fit is a solid.
        """
        key = kind, across, up, normal, axes
        found = self._fits.get(key)
        if found is None:
            if len(self._fits) > 4096:  # Turning an object in live mode makes a new key each time.
                self._fits.clear()
                self._views.clear()
            if not isfinite(sum(across + up + normal)):
                raise GeometryError("its transform holds NaN or infinity")
            if not isfinite(self._extent):
                raise GeometryError("a vertex holds NaN or infinity")
            if axes:
                found = self._make_solid(kind, dict(zip(axes, (across, up, normal), strict=True)))
            else:
                found = self._make_fit(kind, across, up, normal, error)
            self._fits[key] = found
        return found

    def _make_solid(self, kind: str, rows: dict[int, Vec3]) -> Fit:
        linear = (*((*rows[axis], 0.0) for axis in range(3)), IDENTITY[3])
        is_ellipse = kind == "CIRCLE" and not is_even(linear)
        return Fit(Point((0, 0)), (0.0, 0.0), is_ellipse, fitted(kind, self.mesh, linear))

    def _make_fit(self, kind: str, across: Vec3, up: Vec3, normal: Vec3, error: float) -> Fit:
        view = cross(across, up)
        if (
            hypot(*view) <= max(ZERO_SCALE**2, 1e-7 * hypot(*across) * hypot(*up))
            or min(hypot(*across), hypot(*up)) < ZERO_SCALE
        ):
            raise GeometryError("it has a scale of zero")
        view, first, second = _view_axes(view)
        affine = dot(across, first), dot(across, second), 0.0, dot(up, first), dot(up, second), 0.0
        depths = self.points @ normal
        span = float(depths.min()), float(depths.max())
        if kind == "BOX":
            kind = "RECT" if view in _AXES else "HULL"
        seen = self._seen(kind if kind in ("OUTLINE", "CIRCLE") else "HULL", view, first, second)
        if isinstance(seen, Circle):
            shape = placed_circle(seen, affine, error)
            return Fit(shape, span, isinstance(shape, Polygon))
        if isinstance(seen, Shape):
            return Fit(as_rect_if_one(placed(seen, affine)), span)
        a, b, _, c, d, _ = affine
        hull = convex_hull((a * u + b * v, c * u + d * v) for u, v in seen)
        if kind == "HULL":
            return Fit(
                fit_hull(hull, FLOAT32_ALLOWANCE * self._extent * min(hypot(*across), hypot(*up))),
                span,
            )
        own_axes = [
            axis for axis in zip(across, up, strict=True) if hypot(*axis) > 1e-4 * hypot(*across)
        ]
        return Fit((fit_rect if kind == "RECT" else fit_capsule)(hull, own_axes), span)

    def _seen(self, kind: str, view: Vec3, first: Vec3, second: Vec3) -> Shape | Ring:
        if (kind, view) not in self._views:
            turned = self.points @ np.array([first, second, view]).T
            flat = turned[:, :2]
            if kind == "OUTLINE":
                seen = self._one_face(turned) or silhouette(
                    flat, self.triangles, self.loose_edges, self._extent
                )
            elif kind == "CIRCLE" and (ball := self._ball):
                seen = Circle((dot(ball[0], first), dot(ball[0], second)), ball[1])
            else:
                seen = hull_of(flat)
                seen = fit_circle(seen) if kind == "CIRCLE" else seen
            self._views[kind, view] = seen
        return self._views[kind, view]

    def _one_face(self, turned: np.ndarray) -> Shape | None:
        """A flat tile seen face on is its own outline."""
        if self._ring and np.ptp(turned[:, 2]) == 0:
            with suppress(GeometryError):
                return Polygon(turned[self._ring, :2].tolist())
        return None

    @cached_property
    def _extent(self) -> float:
        return float(np.abs(self.points).max())

    @cached_property
    def _ball(self) -> tuple[Vec3, float] | None:
        """The sphere that a coarse sphere mesh stands for, whichever way it is turned."""
        center = (self.points.min(0) + self.points.max(0)) / 2
        radii = np.linalg.norm(self.points - center, axis=1)
        # The corners of boxes and cylinders lie on spheres too, but on only two levels.
        levels = min(
            len(np.unique(np.round(axis / (radii.max() or 1), 3))) for axis in self.points.T
        )
        on_sphere = levels > 2 and np.ptp(radii) <= 1e-4 * radii.max()
        return (tuple(center.tolist()), float(radii.max())) if on_sphere else None


class Models:
    """Finds a model by its content, so that it outlives edits to anything else."""

    def __init__(self) -> None:
        self._known: dict[object, Model] = {}
        self._weight = 0

    def of_mesh(self, mesh: Mesh | None) -> Model | None:
        if mesh is None or not len(mesh.vertices):
            return None
        points = positions(mesh)
        corners = array_of(mesh.loops, "vertex_index", 1, np.int32)
        edges = array_of(mesh.edges, "vertices", 2, np.int32)
        key = (
            blake2b(points.tobytes() + corners.tobytes() + edges.tobytes()).digest(),
            len(mesh.polygons),
        )
        if key not in self._known:
            self._make_room(len(points))
            one_face = len(mesh.polygons) == 1 and len(corners) == len(edges)
            self._known[key] = Model(
                points,
                array_of(mesh.loop_triangles, "vertices", 3, np.int32),
                edges[array_of(mesh.edges, "is_loose", 1, bool)],
                corners.tolist() if one_face else None,
                key,
            )
        return self._known[key]

    def of_empty(self, size: float, round_one: bool) -> Model:
        """The cube or the sphere that an empty of this display size is drawn as."""
        key = size, round_one
        if key not in self._known:
            corners = (
                [*_AXES, *(-np.array(_AXES))] if round_one else list(product((-1, 1), repeat=3))
            )
            self._known[key] = Model(np.array(corners, float) * size)
        return self._known[key]

    def of_primitive(self, shape: str, radius: float, half_height: float) -> Model:
        """A rigid body's capsule, cylinder or cone, which stands along Z about the origin."""
        key = shape, radius, half_height
        if key not in self._known:
            if shape == "CAPSULE":
                end = max(0.0, half_height - radius)
                points = np.array(round_triangles((0, 0, -end), (0, 0, end), radius).points)
            else:
                turns = np.linspace(0, 2 * np.pi, _ROUND_STEPS, endpoint=False)
                base = np.c_[
                    radius * np.cos(turns), radius * np.sin(turns), 0 * turns - half_height
                ]
                top = base * (1, 1, -1) if shape == "CYLINDER" else [(0, 0, half_height)]
                points = np.vstack([base, top])
            self._known[key] = Model(points)
        return self._known[key]

    def of_box(self, half_sizes: Vec3) -> Model:
        if half_sizes not in self._known:
            self._known[half_sizes] = Model(np.array(list(product((-1, 1), repeat=3))) * half_sizes)
        return self._known[half_sizes]

    def _make_room(self, points: int) -> None:
        """Editing a mesh in live mode leaves a model behind at every step."""
        self._weight += points + 50
        if self._weight > 3_000_000:
            self._known.clear()
            self._weight = points


def _view_axes(view: Vec3) -> tuple[Vec3, Vec3, Vec3]:
    """The direction, rid of its sign and of rounding, and two unit axes square to it."""
    unit = normalized(view)
    sign = 1.0 if max(unit, key=abs) > 0 else -1.0
    x, y, z = (round(sign * part, 8) if abs(part) > 3e-7 else 0.0 for part in unit)
    view = normalized((x, y, z))
    first = normalized(cross(view, min(_AXES, key=lambda axis: abs(dot(axis, view)))))
    return view, first, cross(view, first)
