"""What each node of a glTF scene is to a game, and what it collides as."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ...errors import GeometryError
from ...maths.linalg import IDENTITY, Matrix, chain
from ...scene import marks
from ...scene.collider import label_of
from ...scene.findings import Finding, Unread
from ...scene.node import Drawing, Node, Role
from ...scene.physics import BodyKind, Physics
from ...scene.tree import ROLES
from ...solid.boxes import box_around
from ...solid.mesh import Mesh
from .bodies import Body, PhysicsShape, body_of, joints_by_body, shapes_of
from .document import Json, NeedsBlenderError, extension, object_at
from .fitting import placed_bounds, shape_mesh
from .hierarchy import Hierarchy, instance_matrices
from .models import Models
from .schema import INSTANCING, LIGHTS, OMI_SPAWN, VISIBILITY
from .traits import light_of, traits_of

_SHAPELESS = "is an empty, whose shape glTF does not carry, so Godot gives it none; use a mesh"
_MOST_NAMES = 3


class Form(NamedTuple):
    """A collider in its node's own space, before it is known whether it is flat or solid."""

    kind: str
    """What to fit to the mesh, as the marks name it."""
    mesh: Mesh
    body: str
    physics: Physics


class Item(NamedTuple):
    node: Node
    """As yet without colliders."""
    forms: Sequence[Form] = ()


class _Above(NamedTuple):
    """What a node has from its ancestors."""

    parent: Node | None = None
    bones: Matrix = IDENTITY
    """Those between it and its parent, which are no objects."""
    body: Body = Body(BodyKind.STATIC)
    body_name: str = ""
    prop: str = ""
    """Whom a child that only collides belongs to: its parent, or its one drawn sibling."""
    is_helper: bool = False
    is_hidden: bool = False
    is_animated: bool = False
    only_collides: bool = False
    """Whether it is in a group that is named for colliders."""


class ObjectReader:
    def __init__(self, tree: Hierarchy, models: Models, colliders: str) -> None:
        """`colliders` is MARKED, ALL or PHYSICS."""
        self._tree, self._models, self._colliders = tree, models, colliders
        self._gaps: dict[tuple[str, bool], dict[str, tuple[float, ...] | None]] = {}
        self._unreal_meshes = {
            marks.unreal_key(label): label
            for index, label in tree.labels.items()
            if "mesh" in tree.nodes[index] and not marks.unreal_mesh_names(label)
        }
        self._joints = joints_by_body(tree)
        self.problems: list[Finding] = []
        self.warnings: list[str] = []

    def read(self, roots: Sequence[int]) -> list[Item]:
        """Lower levels of detail, and nodes that no scene holds, are not among them."""
        tree, items = self._tree, []
        waiting = [(index, _Above()) for index in reversed(dict.fromkeys(roots))]
        seen: set[int] = set()
        while waiting:
            index, above = waiting.pop()
            if index in seen or tree.is_lower(index):
                continue
            seen.add(index)
            if tree.is_object(index) or not self._is_bare(index):
                above = self._inherited(index, above)
                items += (own := list(self._items(index, above)))
                above = self._handed_down(index, above, own[0].node)
            else:
                bones, is_keyed = chain(above.bones, tree.locals[index]), index in tree.keyed
                above = above._replace(bones=bones, is_animated=above.is_animated or is_keyed)
            waiting += [(child, above) for child in reversed(tree.children[index])]
        return items

    @property
    def unread(self) -> Iterator[Unread]:
        """Once for each cause, and apart for what collides."""
        for (reason, may_collide), boxes in self._gaps.items():
            first, *others = boxes
            if others:
                listed = ", ".join(f'"{name}"' for name in others[:_MOST_NAMES])
                more = f" and {len(others) - _MOST_NAMES:,} more" if others[_MOST_NAMES:] else ""
                reason += f" (likewise {listed}{more})"
            yield Unread(first, reason, None, _around(list(boxes.values())), may_collide)

    def _is_bare(self, index: int) -> bool:
        return not self._tree.nodes[index].get("extensions")

    def _inherited(self, index: int, above: _Above) -> _Above:
        """With what the node itself adds."""
        tree, record = self._tree, self._tree.nodes[index]
        name, body = record.get("name", ""), body_of(record)
        if not body and "mesh" in record and _is_marked_rigid(name):
            body = Body(BodyKind.MOVING, "RigidBody3D")
        if body:
            above = above._replace(body=body, body_name=tree.labels[index])
        is_hidden = object_at(record, "extensions", VISIBILITY).get("visible") is False
        is_keyed = any(mover in tree.keyed for mover in (index, *tree.joints_of(index)))
        return above._replace(
            is_helper=above.is_helper
            or (self._colliders == "MARKED" and marks.is_not_imported(name)),
            is_hidden=above.is_hidden or is_hidden,
            is_animated=above.is_animated or is_keyed,
        )

    def _handed_down(self, index: int, above: _Above, node: Node) -> _Above:
        tree, has_mesh = self._tree, "mesh" in self._tree.nodes[index]
        only_collides = above.only_collides or (not has_mesh and marks.says_collider(node.name))
        below = above._replace(parent=node, bones=IDENTITY, only_collides=only_collides)
        if not tree.children[index] or self._only_collides(index, above):
            return below
        if has_mesh:
            return below._replace(prop=self._body_name(index, above))
        meshes = (child for child in tree.children[index] if "mesh" in tree.nodes[child])
        drawn = [child for child in meshes if not self._only_collides(child, below)]
        return below._replace(prop=tree.labels[drawn[0]] if len(drawn) == 1 else "")

    def _items(self, index: int, above: _Above) -> Iterator[Item]:
        """The node, and then its GPU instances."""
        tree, record = self._tree, self._tree.nodes[index]
        instances = self._instances(index)
        drawing = self._drawing(index, above, instances)
        forms, shape_kind = ([], "") if above.is_helper else self._forms(index, above, drawing)
        node = Node(
            tree.labels[index],
            above.parent,
            chain(above.bones, tree.locals[index]),
            tree.worlds[index],
            self._role(index, above, forms),
            kind=_kind(record),
            drawing=drawing,
            shape_kind=shape_kind,
            is_body=above.body_name == tree.labels[index],
            is_animated=above.is_animated,
            light=light_of(tree.document, record),
            traits=traits_of(tree.document, record, drawing),
            scale=tuple(record["scale"]) if "scale" in record else None,
            ignored=marks.ignored_codes(object_at(record, "extras").get(marks.IGNORE_PROPERTY)),
        )
        if instances is None:
            yield Item(node, forms)
            return
        yield Item(group := replace(node, drawing=None, kind="EMPTY", shape_kind=""))
        for number, local in enumerate(instances, 1):
            part, world = f"#{number}", chain(node.world, local)
            instance = replace(node, parent=group, local=local, world=world, part=part, scale=None)
            yield Item(instance, [it._replace(body=label_of(it.body, part)) for it in forms])

    def _instances(self, index: int) -> list[Matrix] | None:
        record = self._tree.nodes[index]
        if "mesh" not in record or extension(record, INSTANCING) is None:
            return None
        try:
            return instance_matrices(self._tree.document, record) or None
        except NeedsBlenderError as reason:
            self._leave_unread(index, str(reason), True, None)
            return []

    def _drawing(self, index: int, above: _Above, instances: list[Matrix] | None) -> Drawing | None:
        try:
            drawing = self._models.drawing(self._tree, index)
        except NeedsBlenderError as reason:
            world, box = (
                self._tree.worlds[index],
                self._models.stated_bounds(self._tree.nodes[index]["mesh"]),
            )
            boxes = [box and placed_bounds(box, chain(world, at)) for at in instances or [IDENTITY]]
            if not above.is_helper:
                self._leave_unread(
                    index, str(reason), bool(self._mark(index, above)), _around(boxes)
                )
            return None
        is_unseen = above.is_hidden or marks.is_never_drawn(self._tree.labels[index])
        if drawing and (is_unseen or self._only_collides(index, above)):
            return drawing._replace(is_shown=False)
        return drawing

    def _leave_unread(
        self, index: int, cause: str, may_collide: bool, bounds: tuple[float, ...] | None
    ) -> None:
        reason = f"{cause}; export the file without compression"
        self._gaps.setdefault((reason, may_collide), {}).setdefault(
            self._tree.labels[index], bounds
        )

    def _only_collides(self, index: int, above: _Above) -> bool:
        name = self._tree.labels[index]
        is_named = marks.is_collision_only(name) or marks.says_collider(name)
        return above.only_collides or is_named or bool(marks.unreal_mesh_names(name))

    def _mark(self, index: int, above: _Above) -> str | None:
        """The shape that its mesh collides as."""
        record, name = self._tree.nodes[index], self._tree.labels[index]
        if self._colliders != "MARKED":
            return "OUTLINE" if self._colliders == "ALL" else None
        mesh_name = self._tree.document.all("meshes")[record["mesh"]].get("name", "")
        named = marks.marked_shape(name) or marks.marked_mesh_shape(mesh_name)
        return named or ("OUTLINE" if self._only_collides(index, above) else None)

    def _body_name(self, index: int, above: _Above) -> str:
        name = self._tree.labels[index]
        if above.body_name:
            return above.body_name
        owners = marks.unreal_mesh_names(name)
        found = filter(None, (self._unreal_meshes.get(owner.casefold()) for owner in owners))
        if owner := next(found, ""):
            return owner
        if above.prop and self._only_collides(index, above):
            return above.prop
        return owners[-1] if owners and name[-1].isdigit() else name

    def _forms(self, index: int, above: _Above, drawing: Drawing | None) -> tuple[list[Form], str]:
        """And the engine's word for its shape. A physics shape comes before a mark in its name."""
        name, body = self._tree.labels[index], self._body_name(index, above)
        joints = self._joints.get(above.body_name or name, frozenset())
        physics = Physics(above.body.kind, node_type=above.body.node_type, joints=joints)
        try:
            shapes = list(shapes_of(self._tree, index))
            if shapes and not (self._colliders == "ALL" and drawing):
                forms = [self._physics_form(shape, body, physics) for shape in shapes]
                return forms, shapes[0].kind
        except NeedsBlenderError as reason:
            self._leave_unread(index, str(reason), True, None)
            return [], ""
        except GeometryError as error:
            message = f'"{name}" cannot be read: {error}'
            self.problems.append(Finding("bad_collider", (name,), message))
            return [], ""
        if drawing and (kind := self._mark(index, above)):
            return [Form(kind, drawing.mesh, body, physics)], ""
        if "mesh" not in self._tree.nodes[index] and marks.is_collision_only(name):
            self.warnings.append(f'"{name}" {_SHAPELESS}')
        return [], ""

    def _physics_form(self, shape: PhysicsShape, body: str, physics: Physics) -> Form:
        physics = physics._replace(layer_bits=shape.layer_bits, mask_bits=shape.mask_bits)
        if shape.is_trigger:
            physics = physics._replace(kind=BodyKind.AREA)
        return Form(*shape_mesh(shape, self._models), body, physics)

    def _role(self, index: int, above: _Above, forms: Sequence[Form]) -> Role:
        record = self._tree.nodes[index]
        if above.is_helper:
            return Role.HELPER
        if forms:
            return ROLES[forms[0].physics.kind]
        if extension(record, OMI_SPAWN) is not None:
            return Role.SPAWN
        if _is_called_spawn(record) and not body_of(record) and not self._is_group(index, above):
            return Role.SPAWN
        return ROLES[above.body.kind]

    def _is_group(self, index: int, above: _Above) -> bool:
        """Such as "Spawns" or "Spawn Room": it holds spawns or colliders, and is no place."""
        nodes = self._tree.nodes
        return any(
            _is_called_spawn(nodes[i]) or ("mesh" in nodes[i] and self._mark(i, above))
            for i in self._tree.with_descendants([index]) - {index}
        )


def _is_marked_rigid(name: str) -> bool:
    """Godot's `-rigid` is the one mark that a name loses with the word."""
    return bool(marks.marked_shape(name)) and not marks.marked_shape(re.sub("(?i)rigid", "", name))


def _is_called_spawn(record: Json) -> bool:
    return _kind(record) == "EMPTY" and marks.says_spawn(record.get("name", ""))


def _kind(record: Json) -> str:
    if "mesh" in record:
        return "MESH"
    if "camera" in record:
        return "CAMERA"
    return "EMPTY" if extension(record, LIGHTS) is None else "LIGHT"


def _around(boxes: Sequence[tuple[float, ...] | None]) -> tuple[float, ...] | None:
    """None if one of them may lie anywhere."""
    return tuple(box_around(filter(None, boxes))) if all(boxes) else None
