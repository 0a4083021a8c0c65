"""What two colliders in 3D amount to."""

from ..flat.overlaps import OverlapKind
from .boxes import center_of
from .convex import SolidContact
from .protocol import Solid

_UP = (0.0, 0.0, 1.0)


def solid_overlap(a: Solid, b: Solid, slack: float) -> tuple[SolidContact, OverlapKind] | None:
    """None unless they penetrate by more than `slack`, or are the same solid in the same place."""
    p, q = a.bounds, b.bounds
    alike = all(abs(x - y) <= slack for x, y in zip(p, q, strict=True))
    if alike and a.is_same(b, slack):
        return a.measure(b, slack) or SolidContact(0.0, _UP, center_of(p)), OverlapKind.DUPLICATE
    # No depth is more than the move that parts their bounds, which settles all that merely rests.
    if shared_extent(a, b) <= slack:
        return None
    found = a.measure(b, slack)
    return (found, a.kind_with(b, slack)) if found else None


def shared_extent(a: Solid, b: Solid) -> float:
    """The shortest move along an axis that parts their bounds; negative if those are apart."""
    p, q = a.bounds, b.bounds
    return min(p[3] - q[0], q[3] - p[0], p[4] - q[1], q[4] - p[1], p[5] - q[2], q[5] - p[2])
