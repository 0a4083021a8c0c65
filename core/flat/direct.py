"""Closed forms for the commonest pairs. Each returns a `Measure`, or None below `floor`."""

from math import hypot

from .convex import Measure, measure_convex, round_contact
from .shapes import Circle, Rect, body_of


def circle_circle(a: Circle, b: Circle, floor: float) -> Measure | None:
    ((ax, ay),), ((bx, by),) = a._points, b._points
    distance = hypot(bx - ax, by - ay)
    if a._radius + b._radius - distance < floor:
        return None
    normal = ((bx - ax) / distance, (by - ay) / distance) if distance else (1.0, 0.0)
    return round_contact((ax, ay), normal, distance, a._radius, b._radius)


def rect_circle(a: Rect, b: Circle, floor: float) -> Measure | None:
    """Clamping the centre to the rect finds the nearest edge or corner in all nine regions."""
    x, y, width, height, c, s, _ = a._frame
    center = b._points[0]
    dx, dy = center[0] - x, center[1] - y
    u, v = c * dx + s * dy, c * dy - s * dx
    past_u, past_v = abs(u) - width * 0.5, abs(v) - height * 0.5
    if past_u > 0 and past_v > 0:
        distance = hypot(past_u, past_v)
        nu, nv = past_u / distance, past_v / distance
    elif past_u >= past_v:
        distance, nu, nv = past_u, 1.0, 0.0
    else:
        distance, nu, nv = past_v, 0.0, 1.0
    if b._radius - distance < floor:
        return None
    nu, nv = (nu if u >= 0 else -nu), (nv if v >= 0 else -nv)
    nx, ny = c * nu - s * nv, s * nu + c * nv
    outside = max(distance, 0.0)
    return b._radius - distance, (nx, ny), (center[0] - nx * outside, center[1] - ny * outside)


def circle_rect(a: Circle, b: Rect, floor: float) -> Measure | None:
    found = rect_circle(b, a, floor)
    return found and (found[0], (0.0 - found[1][0], 0.0 - found[1][1]), found[2])


def rect_rect(a: Rect, b: Rect, floor: float) -> Measure | None:
    """They overlap when their intervals do on both axes of each."""
    ax, ay, aw, ah, ac, as_, _ = a._frame
    bx, by, bw, bh, bc, bs, _ = b._frame
    aw, ah, bw, bh = aw * 0.5, ah * 0.5, bw * 0.5, bh * 0.5
    dx, dy = bx - ax, by - ay
    cos, sin = ac * bc + as_ * bs, ac * bs - as_ * bc
    c, s = cos if cos > 0.0 else -cos, sin if sin > 0.0 else -sin

    # The axis of least overlap. Branches are quicker than calls to `abs` and `min`.
    u, reach = ac * dx + as_ * dy, aw + c * bw + s * bh
    if (depth := reach - u if u > 0.0 else reach + u) < floor:
        return None
    nx, ny, side = ac, as_, u
    v, reach = ac * dy - as_ * dx, ah + s * bw + c * bh
    if (shared := reach - v if v > 0.0 else reach + v) < depth:
        if shared < floor:
            return None
        depth, nx, ny, side = shared, -as_, ac, v
    p, reach = bc * dx + bs * dy, bw + c * aw + s * ah
    if (shared := reach - p if p > 0.0 else reach + p) < depth:
        depth, nx, ny, side = shared, bc, bs, p
    q, reach = bc * dy - bs * dx, bh + s * aw + c * ah
    if (shared := reach - q if q > 0.0 else reach + q) < depth:
        depth, nx, ny, side = shared, -bs, bc, q
    if depth < floor:
        return None

    spot = depth >= 0.0 and _shared_spot(aw, ah, u, v, bw, bh, cos, sin)
    if not spot:
        # Apart, where corners may be the nearest points; or crossing with no corner inside.
        return measure_convex(body_of(a), body_of(b), floor)
    u, v = spot
    normal = (0.0 - nx, 0.0 - ny) if side < 0.0 else (nx + 0.0, ny + 0.0)
    return depth, normal, (ax + ac * u - as_ * v, ay + as_ * u + ac * v)


def _shared_spot(
    aw: float, ah: float, u: float, v: float, bw: float, bh: float, cos: float, sin: float
) -> tuple[float, float] | None:
    """A point of both rects in the first one's frame, from half sizes and the second's pose."""
    if -1e-15 < sin * cos < 1e-15:
        w, h = (bw, bh) if abs(cos) > 0.5 else (bh, bw)
        return (max(-aw, u - w) + min(aw, u + w)) * 0.5, (max(-ah, v - h) + min(ah, v + h)) * 0.5
    # Clamping into each rect in turn closes in on what they share.
    x = aw if u > aw else u if u >= -aw else -aw
    y = ah if v > ah else v if v >= -ah else -ah
    for _ in (0, 1, 2):
        dx, dy = x - u, y - v
        p, q = cos * dx + sin * dy, cos * dy - sin * dx
        near_p = bw if p > bw else p if p >= -bw else -bw
        near_q = bh if q > bh else q if q >= -bh else -bh
        if near_p == p and near_q == q:
            return x, y
        p, q = u + cos * near_p - sin * near_q, v + sin * near_p + cos * near_q
        x = aw if p > aw else p if p >= -aw else -aw
        y = ah if q > ah else q if q >= -ah else -ah
        if x == p and y == q:
            return x, y
    for i, j in ((1, 1), (-1, 1), (1, -1), (-1, -1)):
        x, y = u + i * cos * bw - j * sin * bh, v + i * sin * bw + j * cos * bh
        if -aw <= x <= aw and -ah <= y <= ah:
            return x, y
        x, y = i * aw - u, j * ah - v
        if -bw <= cos * x + sin * y <= bw and -bh <= cos * y - sin * x <= bh:
            return i * aw, j * ah
    return None
