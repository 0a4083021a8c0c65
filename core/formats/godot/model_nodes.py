"""The nodes of a glTF file, with the names and classes that Godot gives them."""

import re
from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from ...errors import GeometryError
from ...maths.linalg import IDENTITY, Matrix, chain, inverse
from ...scene.marks import IGNORE_PROPERTY
from ...scene.node import Drawing
from ...scene.physics import BodyKind
from ...solid.mesh import Mesh, Triangles
from ..gltf.bodies import PhysicsShape, body_of, shapes_of
from ..gltf.document import Document, NeedsBlenderError, extension, object_at
from ..gltf.hierarchy import Hierarchy
from ..gltf.models import Models
from ..gltf.schema import LIGHTS
from .resources import UnsupportedError

_INVALID = re.compile(r'[.:@/"%]')
_CLASSES = {BodyKind.STATIC: "StaticBody3D", BodyKind.AREA: "Area3D"}
_LIGHTS = {"directional": "DirectionalLight3D", "spot": "SpotLight3D"}


@dataclass(slots=True)
class ModelResource:
    kind: str
    values: dict[str, object]
    key: Hashable
    """Equal for equal resources."""


@dataclass(slots=True, eq=False)
class ModelNode:
    name: str
    kind: str = "Node3D"
    local: Matrix = IDENTITY
    values: dict[str, object] = field(default_factory=dict)
    children: list["ModelNode"] = field(default_factory=list)
    drawing: Drawing | None = None
    mesh_index: int = -1
    mesh_name: str = ""


def mesh_shape(mesh: Mesh, is_convex: bool) -> ModelResource:
    kind = "ConvexPolygonShape3D" if is_convex else "ConcavePolygonShape3D"
    return ModelResource(kind, {"imported": mesh}, (kind, mesh.key))


def sized_shape(name: str, **sizes: object) -> ModelResource:
    return ModelResource(f"{name}Shape3D", sizes, (name, repr(sizes)))


def shape_node(shape: ModelResource, name: str = "CollisionShape3D") -> ModelNode:
    return ModelNode(name, "CollisionShape3D", values={"shape": shape})


class ModelReader:
    def __init__(self, document: Document, naming_version: int, scale: float) -> None:
        """`scale` goes into meshes and positions, as with Apply Root Scale."""
        self._document, self._scale = document, scale
        self._tree, self._models = Hierarchy(document), Models(document)
        self._scaled: dict[Mesh, Mesh] = {}
        scenes, number = document.all("scenes"), document.root.get("scene", 0)
        self._scene = scenes[number] if scenes else {}
        name = str(self._scene.get("name", ""))
        self._scene_name = name if name and not name.startswith("Scene") else _stem(document.path)
        self._names = self._node_names(naming_version)

    def _node_names(self, version: int) -> dict[int, str]:
        """Unique in the whole file. Godot 4.0 and 4.1 counted the scene's own name too."""
        taken = {"Skeleton3D": 1}

        def unique(name: str) -> str:
            name = stem = _INVALID.sub("_", name)
            while name in taken:
                taken[stem] += 1
                name = f"{stem}{taken[stem]}"
            taken[name] = 1
            return name

        if version == 0:
            unique(self._scene_name)
        names = {}
        for index, node in enumerate(self._tree.nodes):
            if index in self._tree.bones and "mesh" not in node:
                names[index] = _INVALID.sub("_", node.get("name") or "bone")
                continue
            name = "Mesh" if "mesh" in node else "Camera" if "camera" in node else "Node"
            names[index] = unique(node.get("name") or (unique(name) if version == 0 else name))
        return names

    def root(self) -> ModelNode:
        tree = self._tree
        tops = self._scene.get("nodes", [i for i in tree.order if i not in tree.parents])
        if tree.single_root is not None:
            holder = ModelNode("")
            self._add([tree.single_root], holder)
            return holder.children[0]
        root = ModelNode(_stem(self._document.path))
        self._add(tops, root)
        return root

    def _add(self, tops: list[int], parent: ModelNode) -> None:
        """Bones are no nodes. What they hold hangs from an attachment in their Skeleton3D."""
        tree = self._tree
        skeletons: dict[int, ModelNode] = {}
        skinned: list[tuple[int, ModelNode, ModelNode]] = []
        waiting = [(top, parent, IDENTITY) for top in reversed(tops)]
        while waiting:
            index, above, in_skeleton = waiting.pop()
            record, local = tree.nodes[index], self._moved(tree.locals[index])
            children = list(reversed(record.get("children", ())))
            if index not in tree.bones:
                node = self._node(index, local, above)
                above.children.append(node)
                if "skin" in record and not children:
                    skinned.append((index, node, above))
                waiting += [(child, node, IDENTITY) for child in children]
                continue
            skeleton = skeletons[index] = _skeleton_in(above)
            in_skeleton = chain(in_skeleton, local)
            attachment = ModelNode(self._names[index], "BoneAttachment3D", in_skeleton)
            if "mesh" in record:
                attachment.children.append(self._node(index, IDENTITY, attachment))
            if attachment.children or not tree.bones.issuperset(children):
                skeleton.children.append(attachment)
            for child in children:
                is_bone = child in tree.bones
                waiting.append(
                    (child, skeleton, in_skeleton) if is_bone else (child, attachment, IDENTITY)
                )
        for index, node, above in skinned:
            joint = next(iter(tree.joints_of(index)), -1)
            if joint in skeletons and (local := self._in_rig(index, joint)):
                above.children.remove(node)
                node.local = local
                skeletons[joint].children.append(node)

    def _in_rig(self, index: int, joint: int) -> Matrix | None:
        tree = self._tree
        holder = next((i for i in tree.lineage(joint) if i not in tree.bones), None)
        try:
            into_rig = IDENTITY if holder is None else inverse(tree.worlds[holder])
        except GeometryError:
            return None
        return self._moved(chain(into_rig, tree.worlds[index]))

    def _moved(self, matrix: Matrix) -> Matrix:
        if self._scale == 1:
            return matrix
        return (*((*row[:3], row[3] * self._scale) for row in matrix[:3]), IDENTITY[3])

    def _node(self, index: int, local: Matrix, parent: ModelNode) -> ModelNode:
        record = self._tree.nodes[index]
        node = ModelNode(self._names[index], local=local)
        if index in self._tree.keyed:
            node.values["is_keyed"] = True
        if object_at(record, "extensions", "KHR_node_visibility").get("visible") is False:
            node.values["visible"] = False
        extras = dict(object_at(record, "extras"))
        if IGNORE_PROPERTY in extras:
            node.values[f"metadata/{IGNORE_PROPERTY}"] = extras.pop(IGNORE_PROPERTY)
        if extras:
            node.values["metadata/extras"] = extras
        if "camera" in record:
            node.kind = "Camera3D"
        elif (light := extension(record, LIGHTS)) is not None:
            lights = object_at(self._document.root, "extensions", LIGHTS).get("lights", [])
            kind = (
                lights[light["light"]].get("type")
                if light.get("light") in range(len(lights))
                else ""
            )
            node.kind = _LIGHTS.get(kind, "OmniLight3D")
        drawn = node
        if any(name.startswith("OMI_") for name in record.get("extensions", ())):
            self._add_physics(index, node, parent)
            if "mesh" in record and node.kind != "Node3D":
                node.children.append(drawn := ModelNode(f"{node.name}Mesh"))
        if "mesh" in record:
            self._draw(index, drawn)
        return node

    def _draw(self, index: int, node: ModelNode) -> None:
        number = self._tree.nodes[index]["mesh"]
        try:
            drawing = self._models.drawing(self._tree, index)
        except NeedsBlenderError as error:
            raise UnsupportedError(f"{error}, which Godot does not import") from None
        own_name = self._document.all("meshes")[number].get("name") or "mesh"
        node.kind, node.mesh_index = "MeshInstance3D", number
        node.mesh_name = _INVALID.sub("_", f"{self._scene_name}_{own_name}")
        node.drawing = drawing and drawing._replace(mesh=self._resized(drawing.mesh))

    def _resized(self, mesh: Mesh) -> Mesh:
        if self._scale == 1:
            return mesh
        if mesh not in self._scaled:
            read = partial(_scaled_triangles, mesh, self._scale)
            self._scaled[mesh] = Mesh((mesh.key, self._scale), read)
        return self._scaled[mesh]

    def _add_physics(self, index: int, node: ModelNode, parent: ModelNode) -> None:
        """A shape that is no body is a shape node where its parent is a body of its kind."""
        body = body_of(self._tree.nodes[index])
        if body:
            node.kind = body.node_type or _CLASSES[body.kind]
        for shape in shapes_of(self._tree, index):
            wanted = "Area3D" if shape.is_trigger else "StaticBody3D"
            holder = node if body else parent
            fits = holder.kind == "Area3D" if shape.is_trigger else holder.kind.endswith("Body3D")
            added = shape_node(self._shape(shape), f"{node.name}Shape")
            if node.kind == "Node3D" and fits:
                node.kind, node.values["shape"] = added.kind, added.values["shape"]
            elif node.kind == "Node3D" or (body and fits):
                node.kind = node.kind if body else wanted
                node.children.append(added)
            else:
                suffix = "Trigger" if shape.is_trigger else "Collider"
                node.children.append(ModelNode(node.name + suffix, wanted, children=[added]))

    def _shape(self, shape: PhysicsShape) -> ModelResource:
        radius, height, _ = shape.size
        if shape.meshes:
            return mesh_shape(self._models.mesh(shape.meshes[0][0]), shape.kind == "hull")
        if shape.kind == "box":
            return sized_shape("Box", size=list(shape.size))
        height += 2 * radius if shape.kind == "capsule" else 0
        return sized_shape(shape.kind.capitalize(), radius=radius, height=height)


def _skeleton_in(node: ModelNode) -> ModelNode:
    if node.kind == "Skeleton3D":
        return node
    for child in node.children:
        if child.kind == "Skeleton3D":
            return child
    node.children.append(ModelNode("Skeleton3D", "Skeleton3D"))
    return node.children[-1]


def _scaled_triangles(mesh: Mesh, scale: float) -> Triangles:
    points = [(x * scale, y * scale, z * scale) for x, y, z in mesh.triangles.points]
    return mesh.triangles._replace(points=points)


def _stem(path: Path) -> str:
    return _INVALID.sub("_", path.stem)
