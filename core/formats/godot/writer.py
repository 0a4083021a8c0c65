"""Writing a level as a Godot 4 or Godot 3 scene: a node for each layer, body and shape."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ...flat.predicates import Vec2, bounds_around
from ...scene.collider import Collider
from ...scene.physics import STATIC, BodyKind, Physics
from ...scene.scene import Scene
from ..output_files import EXPORT_MARK, FileKind
from ..writing import UniqueNames, WriteOptions, Writer, Written, name_in_layer, note_on
from .shape_nodes import ShapeNodes, placement

_ROOT = "Colliders"
_UNPRINTABLE = "\x00-\x1f\x7f\ud800-\udfff"
_NOT_IN_NAMES = re.compile(rf'[.:@/"%\\{_UNPRINTABLE}]')
# For each class of moving body, those of Godot 4 and Godot 3.
_MOVING_TYPES = {
    "": ("AnimatableBody2D", "KinematicBody2D"),
    "CharacterBody2D": ("CharacterBody2D", "KinematicBody2D"),
    "KinematicBody2D": ("CharacterBody2D", "KinematicBody2D"),
    "RigidBody2D": ("RigidBody2D", "RigidBody2D"),
    "PhysicalBone2D": ("RigidBody2D", "RigidBody2D"),
}
# Pixels. From here on, one step of a 32-bit number is an eighth of a pixel or more.
_FAR = 2.0**20
_TOO_FAR = "lies over a million pixels from the origin, where Godot's 32-bit numbers are coarse"

_Path = tuple[str, ...]


@dataclass
class _Node:
    name: str
    type: str = "Node2D"
    origin: Vec2 = (0.0, 0.0)
    properties: dict[str, str] = field(default_factory=dict)
    children: list["_Node"] = field(default_factory=list)
    _names: UniqueNames = field(default_factory=lambda: UniqueNames("_"))

    def add(self, name: str, node_type: str, origin: Vec2, properties: dict[str, str]) -> "_Node":
        legal = _NOT_IN_NAMES.sub("_", name).strip() or "Collider"
        self.children.append(_Node(self._names.take(legal), node_type, origin, properties))
        return self.children[-1]


def _write(level: Scene, options: WriteOptions) -> Written:
    shapes, root, count = ShapeNodes(options), _Node(_ROOT), 0
    scene_tree: dict[_Path, _Node] = {(): root}
    layers = scene_tree.copy()
    for path, members in _bodies(level.colliders):
        first, origin = members[0], _origin(members)
        # A layer must not hang under a body that happens to have its name, and move with it.
        tree = scene_tree if _is_node_path(first) else layers
        parent = _folder(tree, path[:-1])
        properties = placement(origin, parent.origin) | _body_properties(first, options.godot)
        body = parent.add(path[-1], _body_type(first.physics, options.godot), origin, properties)
        if tree is scene_tree:
            tree.setdefault(path, body)
        for collider in members:
            for node_type, properties in shapes.of(collider, origin):
                body.add(_shape_name(collider), node_type, origin, properties)
                count += 1
    header = f"[gd_scene format={options.godot - 1}]\n; {EXPORT_MARK}\n"
    far = [note_on(c, _TOO_FAR) for c in level.colliders if max(map(abs, c.shape.bounds)) >= _FAR]
    text = "\n".join([header, *shapes.resources(), *_sections(root)])
    return Written(text, count, shapes.notes + far)


def _bodies(colliders: Iterable[Collider]) -> list[tuple[_Path, list[Collider]]]:
    """Parents first. Shapes of one body that differ in layer or kind need a body each."""
    bodies: dict[object, list[Collider]] = {}
    for number, collider in enumerate(colliders):
        key = collider.body or number, collider.layer, collider.physics._replace(one_way=None)
        bodies.setdefault(key, []).append(collider)
    found = [(_body_path(members[0]), members) for members in bodies.values()]
    return sorted(found, key=lambda body: body[0])


def _is_node_path(collider: Collider) -> bool:
    """Whether it came from a Godot scene, whose tree it then keeps."""
    return bool(collider.body) and collider.name.startswith(f"{collider.body}/")


def _body_path(collider: Collider) -> _Path:
    if _is_node_path(collider):
        return tuple(collider.body.split("/"))
    name = collider.body or name_in_layer(collider)
    return (collider.layer, name) if collider.layer else (name,)


def _shape_name(collider: Collider) -> str:
    if _is_node_path(collider):
        return collider.label.removeprefix(f"{collider.body}/")
    return name_in_layer(collider)


def _folder(nodes: dict[_Path, _Node], path: _Path) -> _Node:
    node = nodes[()]
    for depth, step in enumerate(path, 1):
        if path[:depth] not in nodes:
            nodes[path[:depth]] = node.add(step, "Node2D", node.origin, {})
        node = nodes[path[:depth]]
    return node


def _origin(members: list[Collider]) -> Vec2:
    """A moving body turns about its middle. Others stay put when a shape is added to them."""
    deciding = members if members[0].physics.kind is BodyKind.MOVING else members[:1]
    x0, y0, x1, y1 = bounds_around(collider.shape.bounds for collider in deciding)
    return (x0 + x1) / 2, (y0 + y1) / 2


def _body_type(physics: Physics, godot: int) -> str:
    if physics.kind is BodyKind.MOVING:
        return _MOVING_TYPES.get(physics.node_type, _MOVING_TYPES[""])[godot == 3]
    return "Area2D" if physics.kind is BodyKind.AREA else "StaticBody2D"


def _body_properties(collider: Collider, godot: int) -> dict[str, str]:
    physics, properties = collider.physics, {}
    if physics.layer_bits != STATIC.layer_bits:
        properties["collision_layer"] = str(physics.layer_bits)
    if physics.mask_bits != STATIC.mask_bits:
        properties["collision_mask"] = str(physics.mask_bits)
    if collider.layer and godot == 4:
        properties["metadata/layer"] = _string(collider.layer)
    elif collider.layer:
        properties["__meta__"] = f'{{\n"layer": {_string(collider.layer)}\n}}'
    return properties


def _string(text: str) -> str:
    printable = re.sub(f"[{_UNPRINTABLE}]", "_", text)
    return '"' + printable.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _sections(root: _Node) -> Iterator[str]:
    pending = [(root, "")]
    while pending:
        node, parent = pending.pop()
        place = f' parent="{parent}"' if parent else ""
        lines = "".join(f"{key} = {value}\n" for key, value in node.properties.items())
        yield f'[node name="{node.name}" type="{node.type}"{place}]\n{lines}'
        own = {"": ".", ".": node.name}.get(parent, f"{parent}/{node.name}")
        pending += [(child, own) for child in reversed(node.children)]


GODOT_WRITER = Writer(FileKind.GODOT_EXPORT, _write)
