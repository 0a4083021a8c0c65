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
    dx, dy = bx - ax, by - ay
    cos, sin = ac * bc + as_ * bs, ac * bs - as_ * bc
    c, s = abs(cos), abs(sin)
    u = ac * dx + as_ * dy
    if (depth := (aw + c * bw + s * bh) * 0.5 - abs(u)) < floor:
        return None
    v = ac * dy - as_ * dx
    if (second := (ah + s * bw + c * bh) * 0.5 - abs(v)) < floor:
        return None
    p = bc * dx + bs * dy
    if (third := (bw + c * aw + s * ah) * 0.5 - abs(p)) < floor:
        return None
    q = bc * dy - bs * dx
    if (fourth := (bh + s * aw + c * ah) * 0.5 - abs(q)) < floor:
        return None
    nx, ny, side = ac, as_, u
    if second < depth:
        depth, nx, ny, side = second, -as_, ac, v
    if third < depth:
        depth, nx, ny, side = third, bc, bs, p
    if fourth < depth:
        depth, nx, ny, side = fourth, -bs, bc, q
    spot = depth >= 0.0 and _shared_spot(aw * 0.5, ah * 0.5, u, v, bw * 0.5, bh * 0.5, cos, sin)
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
    x, y = u, v
    for _ in (0, 1, 2):
        x = -aw if x < -aw else aw if x > aw else x
        y = -ah if y < -ah else ah if y > ah else y
        p, q = cos * (x - u) + sin * (y - v), cos * (y - v) - sin * (x - u)
        if -bw <= p <= bw and -bh <= q <= bh:
            return x, y
        p = -bw if p < -bw else bw if p > bw else p
        q = -bh if q < -bh else bh if q > bh else q
        x, y = u + cos * p - sin * q, v + sin * p + cos * q
        if -aw <= x <= aw and -ah <= y <= ah:
            return x, y
    for i, j in ((1, 1), (-1, 1), (1, -1), (-1, -1)):
        x, y = u + i * cos * bw - j * sin * bh, v + i * sin * bw + j * cos * bh
        if -aw <= x <= aw and -ah <= y <= ah:
            return x, y
        x, y = i * aw - u, j * ah - v
        if -bw <= cos * x + sin * y <= bw and -bh <= cos * y - sin * x <= bh:
            return i * aw, j * ah
    return None
