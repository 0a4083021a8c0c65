"""A collider's shapes as the children of a Godot body, with the resources that they use."""

from collections.abc import Iterable, Iterator
from math import atan2, cos, dist, pi, remainder, sin

from ...edit.notes import Note
from ...flat.body import between
from ...flat.outline.pieces import convex_pieces
from ...flat.predicates import Vec2
from ...flat.shapes import Capsule, Circle, Point, Polygon, Rect, Segment, Shape, body_of, parts_of
from ...scene.collider import Collider
from ..conversion import tilt_of
from ..writing import (
    PLACES,
    WriteOptions,
    capsule_polygons,
    decimal,
    note_on,
    plainest,
    steady_number,
)
from .splitting import is_split_safely

ShapeNode = tuple[str, dict[str, str]]
"""Its class, and its properties as Godot's text."""

# Radians. A one-way direction this near to a shape's own axis is along it.
_ALIGNED = 1e-5
_POINT = "is a point, for which Godot has no shape, so it is written as a marker"
_ONE_WAY_CAPSULE = (
    "is a capsule that is one-way across its length, which Godot's cannot be, "
    "so it is written as a polygon"
)
_IN_PIECES = (
    "has corners so nearly in line that Godot might fail to split it, "
    "so it is written as convex pieces"
)


def vector(x: float, y: float) -> str:
    return f"Vector2({decimal(x)}, {decimal(y)})"


def placement(position: Vec2, origin: Vec2, rotation: float = 0.0) -> dict[str, str]:
    """Without defaults, as Godot saves it. `origin` is the parent's place."""
    offset, turn = vector(position[0] - origin[0], position[1] - origin[1]), round(rotation, 12)
    properties = {"position": offset} if offset != vector(0, 0) else {}
    return properties | ({"rotation": _real(turn, 12)} if turn else {})


class ShapeNodes:
    def __init__(self, options: WriteOptions) -> None:
        self._options, self._is_4 = options, options.godot == 4
        self._resources: dict[tuple[str, str], int] = {}
        self._ids: set[int] = set()
        self.notes: list[Note] = []

    def of(self, collider: Collider, origin: Vec2) -> Iterator[ShapeNode]:
        """`origin` is the body's place. A one-way shape stops motion along its node's y axis."""
        one_way = collider.physics.one_way
        turn = None if one_way is None else -tilt_of(one_way, y_down=True)
        for part in map(plainest, parts_of(collider.shape)):
            if isinstance(part, Point):
                self.notes.append(note_on(collider, _POINT))
                yield "Marker2D" if self._is_4 else "Position2D", placement(part.at, origin)
                continue
            shapes = [part]
            if isinstance(part, Capsule) and _capsule_turn(part, turn) is None:
                self.notes.append(note_on(collider, _ONE_WAY_CAPSULE))
                shapes = capsule_polygons(part, self._options)
            for shape in shapes:
                nodes = self._nodes(shape, origin, turn)
                if len(nodes) > 1:
                    self.notes.append(note_on(collider, _IN_PIECES)._replace(warning=False))
                for node_type, properties in nodes:
                    yield node_type, properties | ({"one_way_collision": "true"} if one_way else {})

    def resources(self) -> list[str]:
        return [
            f'[sub_resource type="{kind}" id={self._id_text(number)}]\n{lines}'
            for (kind, lines), number in sorted(self._resources.items())
        ]

    def _nodes(self, shape: Shape, origin: Vec2, turn: float | None) -> list[ShapeNode]:
        """`turn` is the rotation that they must have, if any."""
        if node := self._primitive(shape, origin, turn):
            return [node]
        # These all lie at the body's origin, so that pieces share their corners to the last bit.
        place = placement(origin, origin, turn or 0.0)
        points = _seen_from(origin, turn or 0.0, shape)
        if isinstance(shape, Segment):
            a, b = (vector(*point) for point in points)
            return [self._shape(place, "SegmentShape2D", a=a, b=b)]
        if is_split_safely(points):
            return [("CollisionPolygon2D", place | {"polygon": self._array(points)})]
        pieces = convex_pieces(shape, len(points), y_down=True)
        arrays = (self._array(_seen_from(origin, turn or 0.0, piece)) for piece in pieces)
        return [self._shape(place, "ConvexPolygonShape2D", points=array) for array in arrays]

    def _primitive(self, shape: Shape, origin: Vec2, turn: float | None) -> ShapeNode | None:
        if isinstance(shape, Circle):
            place = placement(shape.center, origin, turn or 0.0)
            return self._shape(place, "CircleShape2D", radius=_real(shape.radius))
        if isinstance(shape, Capsule):
            middle = between(shape.a, shape.b, 0.5)
            place = placement(middle, origin, _capsule_turn(shape, turn) or 0.0)
            height = dist(shape.a, shape.b) + 2 * shape.radius * self._is_4
            sizes = {"radius": _real(shape.radius), "height": _real(height)}
            return self._shape(place, "CapsuleShape2D", **sizes)
        if isinstance(shape, Rect) and (rect := _turned_as(shape, turn)):
            place, size = placement(rect.center, origin, rect.angle), rect.size
            halves = {"extents": vector(size[0] / 2, size[1] / 2)}
            sizes = {"size": vector(*size)} if self._is_4 else halves
            return self._shape(place, "RectangleShape2D", **sizes)
        return None

    def _array(self, points: Iterable[Vec2]) -> str:
        numbers = ", ".join(decimal(value) for point in points for value in point)
        return f"{'PackedVector2Array' if self._is_4 else 'PoolVector2Array'}({numbers})"

    def _shape(self, place: dict[str, str], kind: str, **properties: str) -> ShapeNode:
        """Equal shapes share one resource."""
        key = kind, "".join(f"{name} = {value}\n" for name, value in properties.items())
        if key not in self._resources:
            self._resources[key] = steady_number("".join(key), self._ids)
            self._ids.add(self._resources[key])
        reference = f"SubResource({self._id_text(self._resources[key])})"
        return "CollisionShape2D", place | {"shape": reference}

    def _id_text(self, number: int) -> str:
        return f'"{number}"' if self._is_4 else str(number)


def _real(value: float, places: int = PLACES) -> str:
    text = decimal(value, places)
    return text if "." in text else f"{text}.0"


def _capsule_turn(capsule: Capsule, turn: float | None) -> float | None:
    """Godot's capsule is upright. None if it cannot have the rotation that is asked for."""
    (ax, ay), (bx, by) = capsule.a, capsule.b
    own = remainder(atan2(ax - bx, by - ay), pi)
    if turn is None:
        return own
    off = remainder(own - turn, pi)
    return turn + off if abs(off) < _ALIGNED else None


def _turned_as(rect: Rect, turn: float | None) -> Rect | None:
    """The same rect with that angle. None if its sides lie along other axes."""
    if turn is None:
        return rect
    off = remainder(rect.angle - turn, pi / 2)
    size = rect.size if abs(cos(rect.angle - turn)) > 0.5 else rect.size[::-1]
    return Rect(rect.center, size, turn + off) if abs(off) < _ALIGNED else None


def _seen_from(origin: Vec2, turn: float, shape: Shape) -> list[Vec2]:
    """Its corners, rounded as they are written."""
    corners = shape.points if isinstance(shape, Polygon) else body_of(shape).hull
    c, s = cos(turn), sin(turn)
    offsets = ((x - origin[0], y - origin[1]) for x, y in corners)
    return [(round(c * x + s * y, PLACES), round(c * y - s * x, PLACES)) for x, y in offsets]
