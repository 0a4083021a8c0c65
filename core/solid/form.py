"""A solid about its own origin. Copies that are only moved share one."""

from collections.abc import Sequence
from itertools import product
from typing import TypeVar

from ..maths.linalg import Vec3
from .convex import Convex
from .faces import Faces, Rows
from .mesh import Mesh

_Value = TypeVar("_Value")

# For each mesh. A cell of a grid can be turned in 24 ways, and mirrored in as many.
_KEPT_FACES, _KEPT_FORMS = 48, 4096
_HUGE = 20_000


class Form:
    """All within `radius` of a mesh under a linear map. With a radius, it is a point or segment."""

    __slots__ = ("_convex", "_is_box", "bounds", "mesh", "radius", "rows")

    def __init__(self, mesh: Mesh, rows: Rows, radius: float = 0.0) -> None:
        self.mesh, self.rows, self.radius = mesh, rows, radius
        (x0, x1), (y0, y1), (z0, z1) = map(mesh.span, rows)
        self.bounds = x0 - radius, y0 - radius, z0 - radius, x1 + radius, y1 + radius, z1 + radius
        self._convex: Convex | None = None
        self._is_box: bool | None = None

    def mapped(self, points: Sequence[Vec3]) -> list[Vec3]:
        (a, b, c), (d, e, f), (g, h, i) = self.rows
        return [
            (a * x + b * y + c * z, d * x + e * y + f * z, g * x + h * y + i * z)
            for x, y, z in points
        ]

    @property
    def convex(self) -> Convex | None:
        if self._convex or not self.mesh.is_convex:
            return self._convex
        convex = Convex(self.mapped(self.mesh.outer_points), self.radius)
        if len(convex.points) <= 32:
            self._convex = convex
        return convex

    @property
    def is_box(self) -> bool:
        """Whether it fills its bounds, as most pieces of a kit do."""
        if self._is_box is None:
            box, convex = self.bounds, self.convex
            corners = product(*zip(box[:3], box[3:], strict=True))
            self._is_box = bool(convex and set(convex.points).issuperset(corners))
        return self._is_box

    @property
    def is_huge(self) -> bool:
        """Whether a pass over all its triangles is worth avoiding."""
        return len(self.mesh.triangles.corners) > _HUGE

    @property
    def has_faces(self) -> bool:
        return bool(self.mesh.triangles.corners)

    @property
    def encloses(self) -> bool:
        """Whether it has an inside."""
        return self.radius > 0 or self.mesh.shell.encloses

    @property
    def faces(self) -> Faces:
        kept = self.mesh.shared(_faces_by_rows)
        found = kept.get(self.rows)
        return found or _keep(
            kept, self.rows, Faces(self.mesh, self.rows, self.bounds), _KEPT_FACES
        )

    @property
    def axis(self) -> tuple[Vec3, Vec3]:
        """The two centres of a capsule. A sphere's, or a point's, are the same."""
        ends = self.mapped(self.mesh.outer_points)
        return ends[0], ends[-1]

    @property
    def wires(self) -> list[tuple[Vec3, Vec3]]:
        points, _, _, wires = self.mesh.triangles
        starts = self.mapped([points[start] for start, _ in wires])
        return list(zip(starts, self.mapped([points[end] for _, end in wires]), strict=True))


def form_of(mesh: Mesh, rows: Rows) -> Form:
    kept = mesh.shared(_forms_by_rows)
    return kept.get(rows) or _keep(kept, rows, Form(mesh, rows), _KEPT_FORMS)


def _forms_by_rows(_: Mesh) -> dict[Rows, Form]:
    return {}


def _faces_by_rows(_: Mesh) -> dict[Rows, Faces]:
    return {}


def _keep(kept: dict[Rows, _Value], rows: Rows, value: _Value, most: int) -> _Value:
    if len(kept) >= most:
        kept.clear()
    kept[rows] = value
    return value
