"""Writing a level as a Tiled map with an object layer for each of its layers."""

import re
from collections.abc import Mapping
from math import ceil, cos, degrees, sin
from xml.etree.ElementTree import Comment, Element, SubElement, indent, tostring

from ...edit.notes import Note
from ...flat.predicates import Vec2
from ...flat.shapes import Capsule, Circle, Point, Polygon, Rect, Segment, Shape, parts_of
from ...scene.collider import Collider
from ...scene.scene import Scene
from ..output_files import EXPORT_MARK, FileKind
from ..writing import (
    UniqueNames,
    WriteOptions,
    Writer,
    Written,
    capsule_polygons,
    decimal,
    name_in_layer,
    note_on,
    plainest,
    steady_number,
)
from .properties import BODY, properties_of

_NO_LAYER = "Colliders"
# The map has no tiles, so its grid only frames the objects in the editor.
_CELL_PIXELS, _MOST_CELLS = 32, 30_000
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_OWN_ID = re.compile(r"(.*?) ?\(id ([1-9][0-9]{0,8})\)", re.DOTALL)
_PROPERTY_TYPES = {bool: "bool", int: "int", float: "float", str: "string"}
_CAPSULE = "is a capsule, which Tiled before 1.12 lacks, so it is written as a polygon"


def _write(level: Scene, options: WriteOptions) -> Written:
    layers: dict[str, list[Collider]] = {}
    for collider in level.colliders:
        layers.setdefault(collider.layer, []).append(collider)
    objects, layer_names, groups = _Objects(options), UniqueNames(" #"), []
    # Named layers go first, so that the one without a name cannot take theirs.
    for number, layer in enumerate(sorted(layers, key=lambda name: (not name, name)), 1):
        name = layer_names.take(_legal(layer) or _NO_LAYER)
        groups.append(group := Element("objectgroup", id=str(number), name=name))
        for collider in layers[layer]:
            objects.add(group, collider)
    root = _map(level, len(groups) + 1, max(objects.ids, default=0) + 1)
    root.extend([Comment(f" {EXPORT_MARK} "), *groups])
    indent(root, " ")
    text = f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n'
    return Written(text, len(objects.ids), objects.notes)


def _map(level: Scene, next_layer: int, next_object: int) -> Element:
    def cells(side: int) -> int:
        reach = max((collider.shape.bounds[side] for collider in level.colliders), default=0)
        return min(max(ceil(reach / _CELL_PIXELS), 1), _MOST_CELLS)

    attributes = {
        "version": "1.8",
        "orientation": "orthogonal",
        "renderorder": "right-down",
        "width": cells(2),
        "height": cells(3),
        "tilewidth": _CELL_PIXELS,
        "tileheight": _CELL_PIXELS,
        "infinite": 0,
        "nextlayerid": next_layer,
        "nextobjectid": next_object,
    }
    return Element("map", {key: str(value) for key, value in attributes.items()})


class _Objects:
    def __init__(self, options: WriteOptions) -> None:
        self._options, self._names = options, UniqueNames(" #")
        self.ids: set[int] = set()
        self.notes: list[Note] = []

    def add(self, group: Element, collider: Collider) -> None:
        shapes = []
        for part in map(plainest, parts_of(collider.shape)):
            if isinstance(part, Capsule):
                self.notes.append(note_on(collider, _CAPSULE))
                shapes += map(plainest, capsule_polygons(part, self._options))
            else:
                shapes.append(part)
        properties = properties_of(collider.physics)
        if collider.body or len(shapes) > 1:
            properties[BODY] = collider.body or collider.label
        for shape in shapes:
            element = SubElement(group, "object", self._identity(collider))
            _add_properties(element, properties)
            _add_geometry(element, shape)

    def _identity(self, collider: Collider) -> dict[str, str]:
        """An object that came from Tiled gets its id back."""
        name, number = _legal(name_in_layer(collider)), 0
        if own := _OWN_ID.fullmatch(name):
            name, number = own[1], int(own[2])
        name = self._names.take(name or "Collider")
        if not number or number in self.ids:
            number = steady_number(name, self.ids)
        self.ids.add(number)
        return {"id": str(number), "name": name}


def _legal(text: str) -> str:
    return _NOT_IN_XML.sub("_", text)


def _add_properties(element: Element, properties: Mapping[str, str | bool | int | float]) -> None:
    if not properties:
        return
    holder = SubElement(element, "properties")
    for name, value in sorted(properties.items()):
        if isinstance(value, bool):
            text = str(value).lower()
        else:
            text = _legal(value) if isinstance(value, str) else decimal(value)
        SubElement(holder, "property", name=name, type=_PROPERTY_TYPES[type(value)], value=text)


def _add_geometry(element: Element, shape: Shape) -> None:
    def put(**numbers: float) -> None:
        element.attrib |= {key: decimal(value) for key, value in numbers.items()}

    def put_points(tag: str, points: tuple[Vec2, ...]) -> None:
        x0, y0 = points[0]
        put(x=x0, y=y0)
        pairs = (f"{decimal(x - x0)},{decimal(y - y0)}" for x, y in points)
        SubElement(element, tag, points=" ".join(pairs))

    if isinstance(shape, Rect):
        # Tiled turns a rectangle about its top left corner.
        (x, y), (w, h), c, s = shape.center, shape.size, cos(shape.angle), sin(shape.angle)
        put(x=x - (c * w - s * h) / 2, y=y - (s * w + c * h) / 2, width=w, height=h)
        if shape.angle:
            put(rotation=degrees(shape.angle))
    elif isinstance(shape, Circle):
        (x, y), radius = shape.center, shape.radius
        put(x=x - radius, y=y - radius, width=2 * radius, height=2 * radius)
        SubElement(element, "ellipse")
    elif isinstance(shape, Polygon):
        put_points("polygon", shape.points)
    elif isinstance(shape, Segment):
        put_points("polyline", (shape.a, shape.b))
    elif isinstance(shape, Point):
        put(x=shape.at[0], y=shape.at[1])
        SubElement(element, "point")


TILED_WRITER = Writer(FileKind.TILED_EXPORT, _write)
