"""Whether one shape holds another, or they are the same."""

from .body import Body
from .box_tree import leaves_near
from .outlines import closest_points, farthest_point, outline_pieces
from .predicates import grown
from .shapes import Compound, Rect, Shape, body_of, parts_of


def covers(outer: Shape, inner: Shape, slack: float) -> bool:
    """Whether no point of `inner` is more than `slack` outside `outer`, given that they meet."""
    a, b = outer._bounds, inner._bounds
    if b[0] < a[0] - slack or b[1] < a[1] - slack or b[2] > a[2] + slack or b[3] > a[3] + slack:
        return False
    if type(outer) is Rect and type(inner) is Rect:
        return _rect_covers(outer, inner, slack)
    if type(outer) is Compound:
        return all(
            any(
                covers(node[4], part, slack)
                for node in leaves_near(outer._tree, grown(part.bounds, slack))
            )
            for part in parts_of(inner)
        )
    return all(_body_covers(body_of(outer), body_of(part), slack) for part in parts_of(inner))


def _rect_covers(outer: Rect, inner: Rect, slack: float) -> bool:
    ax, ay, aw, ah, ac, as_, _ = outer._frame
    bx, by, bw, bh, bc, bs, _ = inner._frame
    dx, dy, c, s = bx - ax, by - ay, abs(ac * bc + as_ * bs), abs(ac * bs - as_ * bc)
    return (
        abs(ac * dx + as_ * dy) + (c * bw + s * bh - aw) * 0.5 <= slack
        and abs(ac * dy - as_ * dx) + (s * bw + c * bh - ah) * 0.5 <= slack
    )


def _body_covers(outer: Body, inner: Body, slack: float) -> bool:
    room = outer.radius - inner.radius + slack
    if outer.hull:
        return all(_reaches(outer, vertex, room) for vertex in inner.vertices)
    if outer.edges == inner.edges:
        return True
    outside = outline_pieces(inner, outer, inside=False)
    if room < 0:
        return not outside and closest_points(outer, inner, -room) is None
    if farthest_point(outside, outer, room):
        return False
    # A hole of the outer shape may lie wholly within the inner one.
    return not (inner.solid and farthest_point(outline_pieces(outer, inner), inner, room))


def _reaches(body: Body, point: tuple[float, float], room: float) -> bool:
    """Whether the point's signed distance from the body's outline is at most `room`."""
    inside = body.solid and body.locate(point) > 0
    if room < 0:
        return inside and body.nearest(point, -room) is None
    return inside or body.nearest(point, room, room) is not None
