"""The nodes of a whole Godot 3D scene or glTF file, each with its name and its place."""

import re
from collections.abc import Mapping
from math import degrees
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import GeometryError, ParseError
from ..formats.gltf.document import Document
from ..formats.gltf.hierarchy import Hierarchy
from ..formats.godot.syntax import Call, Section, parse_sections
from ..formats.text_files import parse_json
from ..maths.linalg import Matrix, as_numbers, from_columns, transpose
from ..maths.trs import compose
from .engines import GLTF, GODOT, Engine

_MAX_DEPTH = 200
_GODOT_HEADER = re.compile(r"\ufeff?(?:\s++|;[^\n]*+)*+\[gd_scene\b")
# The 3D classes whose names do not end in 3D: a few of Godot 4's, and those of Godot 3.
_SPATIAL = re.compile(
    r".*3D|Spatial|GridMap|Decal|FogVolume|VoxelGI|Lightmap(GI|Probe)|(Reflection|GI)Probe"
    r"|(Multi|Navigation)?MeshInstance|(Static|Rigid|Kinematic|Vehicle|Soft)Body|Area|Camera"
    r"|Collision(Shape|Polygon)|(Omni|Spot|Directional)Light|Skeleton|BoneAttachment|CSG\w+"
    r"|Path(Follow)?|(CPU)?Particles|Navigation|RayCast|SpringArm|VehicleWheel|Room(Manager)?"
)


class Node(NamedTuple):
    name: str
    parent: int | None
    """The earlier node that it is relative to; None for the world."""
    local: Matrix | None
    """In the engine's axes. None where the file leaves it as an instanced scene has it."""
    instances: bool = False
    """It is the root of another scene, whose objects have their own origin."""
    is_bone: bool = False
    overrides: bool = False
    """It changes a node of an instanced scene, and is not added here."""


class Layout(NamedTuple):
    engine: Engine
    nodes: list[Node]


def parse_layout(text: str) -> Layout | None:
    """None for text that is no whole scene."""
    if _GODOT_HEADER.match(text):
        return _godot_layout(parse_sections(text))
    if '"asset"' in text and '"nodes"' in text and text.lstrip("\ufeff \t\r\n").startswith("{"):
        return gltf_layout(Document(Path(), parse_json(text)))
    return None


def gltf_layout(document: Document) -> Layout:
    tree = Hierarchy(document)
    position: dict[int | None, int] = {index: number for number, index in enumerate(tree.order)}
    nodes = [
        Node(
            tree.nodes[index].get("name") or tree.labels[index],
            position.get(tree.parents.get(index)),
            tree.locals[index],
            is_bone=index in tree.bones,
        )
        for index in tree.order
    ]
    if not nodes:
        raise ParseError("it has no nodes")
    return Layout(GLTF, nodes)


def _godot_layout(sections: list[Section]) -> Layout:
    nodes: list[Node] = []
    # By path. None stands for a node with no transform, whose children start from the world.
    known: dict[tuple[str, ...], int | None] = {}
    for section in (section for section in sections if section.tag == "node"):
        name, above = section.attributes.get("name"), section.attributes.get("parent")
        if not isinstance(name, str) or not isinstance(above, str | None):
            raise ParseError(f"line {section.line}: a node's name and parent must be text")
        path = () if above is None else (*(p for p in above.split("/") if p != "."), name)
        if len(path) > _MAX_DEPTH:
            limit = f"the limit of {_MAX_DEPTH}"
            raise ParseError(f"line {section.line}: the node is nested deeper than {limit}")
        # An instanced scene's nodes are named only in the paths of those that were changed.
        for depth, between in enumerate(path[:-1]):
            if path[: depth + 1] not in known:
                known[path[: depth + 1]] = len(nodes)
                nodes.append(Node(between, known.get(path[:depth]), None, overrides=True))
        node = _godot_node(section, name, known.get(path[:-1]) if path else None)
        known[path] = len(nodes) if node else None
        nodes += [node] if node else []
    if not nodes:
        raise ParseError("the scene has no 3D nodes")
    return Layout(GODOT, nodes)


def _godot_node(section: Section, name: str, parent: int | None) -> Node | None:
    attributes, properties = section.attributes, section.properties
    kind = str(attributes.get("type", ""))
    instances = "instance" in attributes or "instance_placeholder" in attributes
    stated = {
        key: properties[key]
        for key in ("transform", "position", "rotation", "rotation_degrees", "scale")
        if key in properties
    }
    in_3d = {key: v.arguments for key, v in stated.items() if _is_3d(v)}
    if not in_3d and (stated or (kind and not _SPATIAL.fullmatch(kind))):
        return None
    # Godot leaves out an identity, but also whatever a node inherits.
    inherits = not (in_3d or kind or (instances and "parent" in attributes))
    try:
        local = None if inherits else _godot_matrix(in_3d)
    except GeometryError as error:
        raise ParseError(f'line {section.line}: "{name}": {error}') from None
    overrides = not (kind or instances)
    parent = None if properties.get("top_level") is True else parent
    return Node(name, parent, local, instances, kind.startswith("BoneAttachment"), overrides)


def _is_3d(value: Any) -> bool:
    return isinstance(value, Call) and value.name in ("Transform3D", "Transform", "Vector3")


def _godot_matrix(stated: Mapping[str, list[Any]]) -> Matrix:
    def numbers(key: str, default: tuple[float, ...]) -> tuple[float, ...]:
        values = as_numbers(stated.get(key, default), f"its {key}")
        if len(values) != len(default):
            raise GeometryError(f"its {key} needs {len(default)} numbers, not {len(values)}")
        return values

    if "transform" in stated:
        values = numbers("transform", (0,) * 12)
        return from_columns(transpose((values[0:3], values[3:6], values[6:9])), values[9:])
    angles = numbers("rotation_degrees", tuple(map(degrees, numbers("rotation", (0, 0, 0)))))
    turn = GODOT.rotation_from_euler(angles)
    return compose(numbers("position", (0, 0, 0)), turn, numbers("scale", (1, 1, 1)))
