"""How two figures of one place and shape still differ to a player."""

from collections.abc import Iterator
from math import acos, cos, degrees, radians

from ..maths.linalg import IDENTITY, Matrix, column, dot, linear_part, transform_point
from ..maths.symmetry import Symmetry
from .asymmetry import COLLISION, FACING, LIGHT, MARKER, Asymmetry, Piece
from .orbits import Orbit, seen_from, slack_at
from .traits import SEEN, light_difference, use_difference

_ALIGNED = cos(radians(1))
# On a convex mesh, these fits all give the mesh itself.
_EXACT_FITS = {"", "OUTLINE", "HULL"}


def differences_in(orbit: Orbit[Piece], symmetry: Symmetry, tolerance: float) -> list[Asymmetry]:
    """Where most of the parts agree, those count as right."""
    found = list(_from_first(orbit, symmetry, tolerance))
    if len(found) > 1:
        other = list(
            _from_first(seen_from(orbit, found[0].turns[0], symmetry), symmetry, tolerance)
        )
        return min(found, other, key=len)
    return found


def difference(
    first: Piece, second: Piece, turn: Matrix, tolerance: float
) -> tuple[str, str] | None:
    """Its kind, and a sentence with {0} and {1} for their names. The second is at the image."""
    ours, theirs = first.owner.traits, second.owner.traits
    if ours.words != theirs.words:
        return MARKER, "{0} and its counterpart {1} are different kinds of marker"
    if ours.uses != theirs.uses:
        return COLLISION, use_difference(ours, theirs)
    if ours.fit != theirs.fit and not ({ours.fit, theirs.fit} <= _EXACT_FITS and first.is_convex):
        return COLLISION, "{0} and {1} are marked as colliders of different shapes"
    if ours.light and theirs.light and (sentence := light_difference(ours.light, theirs.light)):
        return LIGHT, sentence
    if angle := _angle_between(first, second, turn):
        return FACING, f"{{0}} and {{1}} face different ways, by {angle:.3g}°"
    has_sides = SEEN in ours.uses or ours.fit == "OUTLINE"
    if has_sides and first.under(turn).is_flipped(second, slack_at(second.box, tolerance)):
        if first is not second:
            return FACING, "{0} and {1} have faces that look opposite ways: normals are flipped"
        if not _is_sheet_between(first, turn):
            return FACING, "{0} has faces that look the other way than their images do"
    return None


def _from_first(orbit: Orbit[Piece], symmetry: Symmetry, tolerance: float) -> Iterator[Asymmetry]:
    first, found, peers = orbit[0], {}, {orbit[0].owner.name: 0}
    for turn, figure in orbit.items():
        if turn and figure not in found and not figure.owner.is_optional:
            if told := difference(first, figure, symmetry.transforms[turn], tolerance):
                found[figure] = turn, *told
            else:
                peers.setdefault(figure.owner.name, turn)
    if not first.owner.is_optional:
        for figure, (turn, kind, sentence) in found.items():
            yield Asymmetry(kind, first, figure, (turn,), peers=peers, sentence=sentence)


def _angle_between(first: Piece, second: Piece, turn: Matrix) -> float:
    """In degrees, or zero if it is of no account. A marker in the middle is nobody's."""
    ours, theirs = first.owner.traits, second.owner.traits
    if first is second or not ours.axes:
        return 0.0
    if not (ours.is_aimed or theirs.is_aimed or _is_turned(first) or _is_turned(second)):
        return 0.0
    agreement = min(
        dot(transform_point(linear_part(turn), first.direction(axis)), second.direction(axis))
        for axis in ours.axes
    )
    return 0.0 if agreement >= _ALIGNED else degrees(acos(max(agreement, -1.0)))


def _is_turned(figure: Piece) -> bool:
    return any(dot(figure.direction(axis), column(IDENTITY, axis)) < _ALIGNED for axis in range(3))


def _is_sheet_between(figure: Piece, turn: Matrix) -> bool:
    """A sheet that parts the two sides can only face one of them."""
    normals = (patch.normal for patch in figure.patches())
    return all(dot(transform_point(linear_part(turn), n), n) < -_ALIGNED for n in normals)
