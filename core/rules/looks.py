"""Whether two faces in one plane show the same, so that nobody sees them fight."""

from collections.abc import Iterator

from ..flat.predicates import Vec2
from ..maths.linalg import Vec3, cross, dot
from ..solid.coplanar import Patch
from ..solid.vectors import minus, plus
from .sight import Surface

# As a share of the texture. Kits that take their colors from a palette differ by about this.
_SAME_TEXEL = 0.01


def look_alike(a: Surface, b: Surface, patch: Patch) -> bool:
    """The patch lies about the first one's origin."""
    ours, theirs = a.material(patch.numbers[0]), b.material(patch.numbers[1])
    if ours.key != theirs.key:
        return False
    if ours.is_plain and theirs.is_plain:
        return True
    if not (ours.follows_uvs and theirs.follows_uvs):
        return False
    # Textures repeat, so only one whole offset for the entire patch leaves them the same.
    points = [plus(corner, a.solid.origin) for corner in patch.ring]
    pairs = zip(_uvs(a, patch.numbers[0], points), _uvs(b, patch.numbers[1], points), strict=False)
    offsets = [(p[0] - q[0], p[1] - q[1]) for p, q in pairs]
    return bool(offsets) and all(
        abs(own - (first + 0.5) // 1) <= _SAME_TEXEL
        for offset in offsets
        for own, first in zip(offset, offsets[0], strict=True)
    )


def _uvs(surface: Surface, triangle: int, points: list[Vec3]) -> Iterator[Vec2]:
    """None at all, where they are not known."""
    mesh, uvs = surface.drawing.mesh, surface.drawing.uvs
    if not (uvs and (at := uvs(triangle))):
        return
    own = [mesh.triangles.points[corner] for corner in mesh.triangles.corners[triangle]]
    a, b, c = (plus(corner, surface.solid.origin) for corner in surface.solid.form.mapped(own))
    normal = cross(minus(b, a), minus(c, a))
    for point in points:
        ends = minus(a, point), minus(b, point), minus(c, point)
        shares = [dot(normal, cross(ends[i - 2], ends[i - 1])) for i in range(3)]
        u, v = (dot(shares, column) / dot(normal, normal) for column in zip(*at, strict=True))
        yield u, v
