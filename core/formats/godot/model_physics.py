"""The bodies that Godot's import adds to a model, for its names and for its `.import` file."""

from collections.abc import Callable
from dataclasses import replace

from ...maths.linalg import IDENTITY, Matrix, chain
from .model_nodes import ModelNode, ModelResource, mesh_shape, shape_node, sized_shape
from .resources import Fields, UnsupportedError
from .transforms import local_matrix

_STATIC, _DYNAMIC = 0, 1
_DECOMPOSED, _CONVEX, _TRIANGLES, _BOX, _SPHERE, _CYLINDER, _CAPSULE, _AUTOMATIC = range(8)
_ONLY = 2


def _stem(name: str) -> str:
    return name.rstrip("0123456789_ \t")


def _without(name: str, word: str) -> str | None:
    """The name less a suffix that Godot heeds; None if it has none."""
    if word not in name.lower():
        return None
    stem = _stem(name)
    if f"${word}" in stem.lower():
        return stem.replace(f"${word}", "") + name[len(stem) :]
    if stem.lower().endswith((f"-{word}", f"_{word}")):
        return stem[: -len(word) - 1] + name[len(stem) :]
    return None


def _hint(name: str, *words: str) -> tuple[str, str] | None:
    found = ((word, _without(name, word)) for word in words)
    return next(((word, rest) for word, rest in found if rest is not None), None)


class PhysicsMaker:
    """Each step takes a node whose children are done, and returns what stands in its place."""

    def __init__(self, options: Fields, scale: float) -> None:
        self._options, self._scale = options, scale
        # Godot keeps one shape for each mesh, which every later user of that mesh gets too.
        self._shapes: dict[int, ModelResource] = {}
        subresources = options.value("_subresources")
        nodes = subresources.get("nodes") if isinstance(subresources, dict) else None
        self._settings = nodes if isinstance(nodes, dict) else {}

    def apply(self, root: ModelNode) -> None:
        if self._options.flag("nodes/use_name_suffixes", True):
            _rewrite(root, "", self._by_name)
        if self._settings:
            _rewrite(root, "", self._by_settings)

    def _shape_node(self, node: ModelNode, is_convex: bool) -> ModelNode:
        assert node.drawing
        shape = mesh_shape(node.drawing.mesh, is_convex)
        return shape_node(self._shapes.setdefault(node.mesh_index, shape))

    def _by_name(self, node: ModelNode, path: str, taken: set[str]) -> ModelNode | None:
        name = node.name
        if _hint(name, "noimp"):
            return None
        if not self._options.flag("nodes/use_node_type_suffixes", True):
            return node
        if hint := _hint(name, "vehicle", "wheel"):
            kind = "VehicleBody3D" if hint[0] == "vehicle" else "VehicleWheel3D"
            return _held_by(node, kind, hint[1])
        if not node.drawing:
            return node
        if hint := _hint(name, "colonly", "convcolonly"):
            shape = self._shape_node(node, hint[0] != "colonly")
            # Where a sibling has the name, Godot makes up one that cannot be foretold.
            name = name if hint[1] in taken else hint[1]
            return _replaced(node, "StaticBody3D", name, shape) if hint[1] else None
        if _hint(name, "rigid"):  # The one suffix that stays in the name.
            shape = self._shapes.get(node.mesh_index) or mesh_shape(node.drawing.mesh, True)
            body, stem = _held_by(node, "RigidBody3D", name, shape_node(shape)), _stem(name)
            body.name = name if stem in taken else stem
            return body
        if hint := _hint(name, "navmesh"):
            return _replaced(node, "NavigationRegion3D", hint[1])
        if _hint(name, "occonly"):
            return None
        if (hint := _hint(name, "col", "convcol", "occ")) and hint[1] and hint[1] not in taken:
            node.name = hint[1]
        hint = hint or _hint(node.mesh_name, "col", "convcol")
        if hint[0] != "occ" if hint else node.mesh_index in self._shapes:
            shape = self._shape_node(node, hint is not None and hint[0] == "convcol")
            node.children.append(ModelNode("StaticBody3D", "StaticBody3D", children=[shape]))
        return node

    def _by_settings(self, node: ModelNode, path: str, taken: set[str]) -> ModelNode | None:
        if not isinstance(stated := self._settings.get(f"PATH:{path}"), dict):
            return node
        settings = Fields("", ((stated, self._options.layers[0][1]),))
        if settings.flag("import/skip_import") or settings.integer("generate/occluder") == _ONLY:
            return None
        for key in ("layers", "visibility_range_begin", "cast_shadow"):
            if f"mesh_instance/{key}" in stated:
                node.values[key] = stated[f"mesh_instance/{key}"]
        if node.drawing and settings.flag("generate/physics"):
            node = self._with_body(node, settings)
        if node.drawing and settings.integer("generate/navmesh") == _ONLY:
            return _replaced(node, "NavigationRegion3D", node.name)
        if (kind := str(settings.value("node/node_type"))).endswith("3D"):
            node.kind = kind
        return node

    def _with_body(self, node: ModelNode, settings: Fields) -> ModelNode:
        body_type = settings.integer("physics/body_type")
        shape_type = settings.integer("physics/shape_type", _AUTOMATIC)
        if shape_type == _AUTOMATIC:
            shape_type = _DECOMPOSED if body_type == _DYNAMIC else _TRIANGLES
        shape = self._shapes.get(node.mesh_index) or self._asked_shape(node, shape_type, settings)
        offset = _primitive_place(settings) if shape_type >= _BOX else IDENTITY
        if body_type == _STATIC:
            body = ModelNode("StaticBody3D", "StaticBody3D", children=[shape_node(shape)])
            node.children.append(body)
            top = node
        elif body_type == _DYNAMIC:
            top = body = _held_by(node, "RigidBody3D", node.name, shape_node(shape))
        else:
            top = body = _replaced(node, "Area3D", node.name, shape_node(shape))
        # Godot scales the whole position here, even that of a mesh that it has scaled before.
        rows = chain(body.local, offset)[:3]
        body.local = (*((*row[:3], row[3] * self._scale) for row in rows), IDENTITY[3])
        for key in ("layer", "mask"):
            body.values[f"collision_{key}"] = settings.integer(f"physics/{key}", 1)
        return top

    def _asked_shape(self, node: ModelNode, shape_type: int, settings: Fields) -> ModelResource:
        assert node.drawing
        mesh, scale = node.drawing.mesh, self._scale
        if shape_type in (_CONVEX, _TRIANGLES):
            return mesh_shape(mesh, shape_type == _CONVEX)
        if shape_type == _BOX:
            size = settings.vector_3d("primitive/size", (2.0, 2.0, 2.0))
            return sized_shape("Box", size=[side * scale for side in size])
        radius, height = (
            settings.number(f"primitive/{k}", 1) * scale for k in ("radius", "height")
        )
        if shape_type == _CAPSULE:
            return sized_shape("Capsule", radius=radius, height=max(height, 2 * radius))
        if shape_type in (_SPHERE, _CYLINDER):
            name = "Sphere" if shape_type == _SPHERE else "Cylinder"
            return sized_shape(name, radius=radius, height=height)
        reason = "its import cuts a mesh into convex shapes, which only Godot can work out"
        error = UnsupportedError(reason, self._options.layers[0][1].name, mesh.bounds)
        return ModelResource("ConvexPolygonShape3D", {"unread": error}, mesh.key)


def _primitive_place(settings: Fields) -> Matrix:
    keys = {"position": "primitive/position", "rotation_degrees": "primitive/rotation"}
    values = {key: settings.value(stated) for key, stated in keys.items()}
    return local_matrix(Fields("Node3D", ((values, settings.layers[0][1]),)))


def _rewrite(
    node: ModelNode, prefix: str, step: Callable[[ModelNode, str, set[str]], ModelNode | None]
) -> None:
    taken, children = {child.name for child in node.children}, []
    for child in node.children:
        name = child.name
        _rewrite(child, f"{prefix}{name}/", step)
        new = step(child, prefix + name, taken)
        taken.discard(name)
        if new:
            taken.add(new.name)
            children.append(new)
    node.children = children


def _replaced(node: ModelNode, kind: str, name: str, *added: ModelNode) -> ModelNode:
    return ModelNode(name, kind, node.local, node.values, [*node.children, *added])


def _held_by(node: ModelNode, kind: str, name: str, *added: ModelNode) -> ModelNode:
    """A new node takes its place and its children, and holds it."""
    inner = replace(node, name=name, local=IDENTITY, values={}, children=[])
    return _replaced(node, kind, name, inner, *added)
