"""Between units with y up, as in Blender, and pixels with y down, as in Tiled and Godot."""

from collections.abc import Sequence
from contextlib import suppress
from math import atan2, cos, isfinite, sin

from ..errors import GeometryError, SpiritLevelError
from ..flat.outline.placing import placed
from ..flat.predicates import Vec2
from ..flat.shapes import Capsule, Circle, Compound, Polygon, Rect, Shape
from ..scene.collider import Collider
from ..scene.scene import Scene

# Pixels. A coordinate that only rounding keeps from a multiple of this was meant to be one.
_PIXEL_GRID = 1 / 8


def in_pixels(level: Scene, pixels_per_unit: float) -> Scene:
    if level.y_down:
        return level
    result = _flipped_level(level, _checked(pixels_per_unit))
    if allowance := level.settings.allowance:
        colliders = [c._replace(shape=_tidied(c.shape, allowance)) for c in result.colliders]
        return result._replace(colliders=colliders)
    return result


def in_units(level: Scene, pixels_per_unit: float) -> Scene:
    return _flipped_level(level, 1 / _checked(pixels_per_unit)) if level.y_down else level


def one_way_at(tilt: float, y_down: bool) -> Vec2:
    """The motion that a platform stops, when its top is turned anticlockwise on the screen."""
    # Rounded, so that a quarter turn in 32 bits is exact, and equal platforms compare equal.
    x, y = round(sin(tilt), 6) + 0.0, round(cos(tilt), 6)
    return x, (y if y_down else -y) + 0.0


def tilt_of(one_way: Vec2, y_down: bool) -> float:
    x, y = one_way
    return atan2(x, y if y_down else -y)


def unturned(rect: Rect) -> Rect:
    """With no angle, if it is turned by whole quarters."""
    along, across = abs(cos(rect.angle)), abs(sin(rect.angle))
    if min(along, across) > 1e-12:
        return rect
    return Rect(rect.center, rect.size if along > across else rect.size[::-1])


def _checked(scale: float) -> float:
    if not (isfinite(scale) and scale > 0):
        raise SpiritLevelError(f"the scale must be a number above zero, not {scale}")
    return scale


def _flipped_level(level: Scene, factor: float) -> Scene:
    rules = level.settings
    return level._replace(
        colliders=[_flipped_collider(collider, factor) for collider in level.colliders],
        settings=rules._replace(
            tolerance=rules.tolerance * factor,
            gap_width=rules.gap_width * factor,
            step_height=rules.step_height * factor,
        ),
        y_down=not level.y_down,
    )


def _flipped_collider(collider: Collider, factor: float) -> Collider:
    physics, span = collider.physics, collider.span
    if physics.one_way:
        physics = physics._replace(one_way=(physics.one_way[0], 0.0 - physics.one_way[1]))
    try:
        shape = _flipped(collider.shape, factor)
    except GeometryError as error:
        raise GeometryError(f'"{collider.label}" does not fit at this scale: {error}') from None
    span = span and (span[0] * factor, span[1] * factor)
    return collider._replace(shape=shape, span=span, physics=physics)


def _flipped(shape: Shape, factor: float) -> Shape:
    def moved(point: Vec2) -> Vec2:
        return point[0] * factor, point[1] * -factor

    if isinstance(shape, Rect):
        width, height = shape.size
        return Rect(moved(shape.center), (width * factor, height * factor), -shape.angle)
    if isinstance(shape, Circle):
        return Circle(moved(shape.center), shape.radius * factor)
    if isinstance(shape, Capsule):
        return Capsule(moved(shape.a), moved(shape.b), shape.radius * factor)
    if isinstance(shape, Compound):
        return Compound([_flipped(part, factor) for part in shape.parts])
    return placed(shape, (factor, 0.0, 0.0, 0.0, -factor, 0.0))


def _tidied(shape: Shape, allowance: float) -> Shape:
    """Blender's 32 bits turn 32 pixels into 31.9999993, which this turns back."""
    rounding = allowance * max(map(abs, shape.bounds))

    def snapped(values: Sequence[float]) -> list[float]:
        nearest = (round(value / _PIXEL_GRID) * _PIXEL_GRID for value in values)
        return [n if abs(n - v) <= rounding else v for n, v in zip(nearest, values, strict=True)]

    if isinstance(shape, Rect):
        return Rect(snapped(shape.center), snapped(shape.size), shape.angle)
    if isinstance(shape, Circle):
        return Circle(snapped(shape.center), *snapped([shape.radius]))
    if isinstance(shape, Capsule):
        return Capsule(snapped(shape.a), snapped(shape.b), *snapped([shape.radius]))
    if isinstance(shape, Compound):
        return Compound([_tidied(part, allowance) for part in shape.parts])
    if isinstance(shape, Polygon):
        with suppress(GeometryError):  # Sides that all but touch may come to cross.
            return Polygon(map(snapped, shape.points), [map(snapped, h) for h in shape.holes])
    return shape
