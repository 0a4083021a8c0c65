"""A scene's objects as the nodes of a tree, with the insides of their instances."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from bpy.types import ID, Collection, Object

from ...core.maths.linalg import IDENTITY, Matrix, chain, determinant, inverse, translation_matrix
from ...core.progress import Steps
from ...core.scene.collider import PART_SEPARATOR, Collider
from ...core.scene.marks import IGNORE_PROPERTY, ignored_codes, name_stem, says_spawn
from ...core.scene.node import Drawing, Light, Node, Role
from ...core.scene.physics import BodyKind
from .animation import action_users, animated_paths
from .colliders.marks import Marks
from .geometry import MESH_LIKE, Piece
from .helpers import Helpers
from .looks import Looks
from .matrices import SceneMatrices, follows_plainly, total_scale
from .pieces import Pieces, instance_part
from .relations import children_by_parent, instanced_collection

_ROLES = {BodyKind.STATIC: Role.SCENERY, BodyKind.MOVING: Role.MOVING, BodyKind.AREA: Role.AREA}
_MOVES = ("location", "rotation", "scale", "delta_")
_OBJECTS_PER_STEP = 256
# What Blender and its renderer keep among the custom properties.
_NOT_THE_AUTHORS = ("spirit_level", "cycles", "_RNA_UI")


class _Site(NamedTuple):
    """Where objects are placed: in the scene itself, or in one instance of a collection."""

    children: Mapping[Object | None, Sequence[Object]]
    """Those of None are the roots."""
    instancer: Node | None = None
    content: Collection | None = None
    offset: Matrix = IDENTITY
    """From the collection's space to its instancer's."""
    is_shown: bool = True
    path: tuple[Collection, ...] = ()


class TreeReader:
    """Serves one pass over a scene that does not change meanwhile."""

    def __init__(
        self,
        colliders: Sequence[Collider],
        marks: Marks,
        helpers: Helpers,
        matrices: SceneMatrices,
        looks: Looks,
        images: Mapping[Object, str],
    ) -> None:
        """`images` names the source of each copy that Symmetrize keeps."""
        self._images = images
        self._marks, self._helpers, self._matrices = marks, helpers, matrices
        self._pieces = Pieces(matrices, looks.of_stored, looks.of_evaluated)
        self._colliders: dict[tuple[str, str], list[Collider]] = {}
        for collider in colliders:
            self._colliders.setdefault((collider.name, collider.part), []).append(collider)
        self._families: dict[Collection, Mapping[Object | None, Sequence[Object]]] = {}
        self.hidden: list[str] = []
        """The meshes that would be drawn if they were not hidden."""

    def read(self, objects: Sequence[Object]) -> Steps[list[Node]]:
        self._pieces.evaluate(self._helpers.in_use)
        nodes: list[Node] = []
        done = 0
        for node in self._nodes_at(_Site(_family_of(objects))):
            nodes.append(node)
            done += not node.part
            if not len(nodes) % _OBJECTS_PER_STEP:
                yield done / len(objects)
        return nodes

    def _nodes_at(self, site: _Site) -> Iterator[Node]:
        waiting = [(obj, site.instancer) for obj in reversed(site.children.get(None, ()))]
        while waiting:
            obj, parent = waiting.pop()
            node, is_shown, instances = self._node(obj, parent, site)
            yield node
            if instances:
                yield from self._instances(node, instances, is_shown)
            content = instanced_collection(obj)
            if content and content not in site.path and node.role is not Role.HELPER:
                yield from self._nodes_at(self._site_in(content, node, is_shown, site))
            if obj in site.children:
                waiting += [(child, node) for child in reversed(site.children[obj])]

    def _site_in(self, content: Collection, node: Node, is_shown: bool, outer: _Site) -> _Site:
        if content not in self._families:
            self._matrices.prepare(members := list(content.all_objects))
            self._families[content] = _family_of(members)
        offset = translation_matrix((-content.instance_offset)[:])
        path = (*outer.path, content)
        return _Site(self._families[content], node, content, offset, is_shown, path)

    def _node(
        self, obj: Object, parent: Node | None, site: _Site
    ) -> tuple[Node, bool, list[tuple[int, Piece]]]:
        """And whether it is shown, and the instances that it scatters, each with its index."""
        name, part, world = obj.name, "", self._matrices.world(obj)
        local = world if parent is site.instancer else self._matrices.local(obj)
        if above := site.instancer:
            name, part = above.name, above.part + PART_SEPARATOR + name if above.part else name
            world = chain(above.world, site.offset, world)
            local = chain(site.offset, local) if parent is above else local
        if self._helpers.is_dropped(obj) if above else obj in self._helpers.in_scene:
            return Node(name, parent, local, world, Role.HELPER, part, obj.type), False, []

        is_drawn = site.is_shown and self._helpers.is_drawn(obj)
        is_shown = is_drawn and not self._helpers.is_hidden(obj, site.content)
        drawing, instances = None, []
        for index, piece in enumerate(self._pieces.of(obj, world)):
            if piece.source is None:
                drawing = _shown(piece.data, is_shown)
            else:
                instances.append((index, piece))
        content = instanced_collection(obj)
        if is_drawn and not is_shown and (drawing or instances or content):
            self.hidden.append(name)
        kind = self._marks.body_kind(obj)
        node = Node(
            name,
            parent,
            local,
            world,
            _ROLES[kind] if kind else self._role_without_body(obj, parent, site),
            part,
            obj.type,
            prefab=content.name if content else "",
            is_inherited=bool(above),
            drawing=drawing,
            colliders=self._colliders.get((name, part), ()),
            is_body=kind is not None,
            is_animated=_is_animated(obj),
            traits=_traits(obj, drawing, is_shown),
            scale=total_scale(obj),
            ignored=ignored_codes(obj.get(IGNORE_PROPERTY)),
            image_of=self._images.get(obj, "") if self._images else "",
            light=_light(obj) if obj.type == "LIGHT" else None,
        )
        return node, is_shown, instances

    def _role_without_body(self, obj: Object, parent: Node | None, site: _Site) -> Role:
        if obj.type == "EMPTY" and says_spawn(obj.name) and not self._is_group(obj, site):
            return Role.SPAWN
        return parent.role if parent and parent.role in (Role.MOVING, Role.AREA) else Role.SCENERY

    def _is_group(self, obj: Object, site: _Site) -> bool:
        """Such as "Spawns" or "Spawn Room": it holds spawns or colliders, and is no spawn."""
        content = instanced_collection(obj)
        below = [*site.children.get(obj, ()), *(content.all_objects if content else ())]
        for other in below:
            if (other.type == "EMPTY" and says_spawn(other.name)) or self._marks.shape_of(other):
                return True
            below += site.children.get(other, ())
        return False

    def _instances(
        self, owner: Node, pieces: list[tuple[int, Piece]], is_shown: bool
    ) -> Iterator[Node]:
        into_owner = inverse(owner.world) if abs(determinant(owner.world)) > 1e-30 else IDENTITY
        for index, (drawing, world, source) in pieces:
            assert source is not None
            part = instance_part(owner.part, source, index)
            is_seen = is_shown and not self._marks.only_collides(source)
            yield Node(
                owner.name,
                owner,
                world if owner.world == IDENTITY else chain(into_owner, world),
                world,
                owner.role,
                part,
                "MESH",
                is_inherited=True,
                drawing=_shown(drawing, is_seen),
                colliders=self._colliders.get((owner.name, part), ()),
                traits=(is_seen, drawing.materials),
            )


def _shown(drawing: Drawing, is_shown: bool) -> Drawing:
    return drawing if is_shown else drawing._replace(is_shown=False)


def _family_of(objects: Sequence[Object]) -> Mapping[Object | None, Sequence[Object]]:
    """In the Outliner's order, so that of two copies the original comes first."""
    ordered, present = sorted(objects, key=lambda obj: obj.name), set(objects)
    roots = [obj for obj in ordered if obj.parent not in present]
    return {**children_by_parent(ordered), None: roots}


def _light(obj: Object) -> Light:
    data: Any = obj.data
    return Light(data.type.lower(), data.energy, getattr(data, "spot_size", 0.0))


def _is_animated(obj: Object) -> bool:
    return not follows_plainly(obj) or any(p.startswith(_MOVES) for p in animated_paths(obj))


def _traits(obj: Object, drawing: Drawing | None, is_shown: bool) -> Hashable:
    traits: list[Hashable] = [is_shown, drawing and drawing.materials]
    if keys := [key for key in obj.keys() if not key.startswith(_NOT_THE_AUTHORS)]:  # noqa: SIM118
        traits += [(key, _plain(obj[key])) for key in sorted(keys)]
    if obj.animation_data:
        traits += [name_stem(user.action.name) for user in action_users(obj)]
    if obj.data and obj.type not in MESH_LIKE:
        data: Any = obj.data
        traits.append(data.color[:] if obj.type == "LIGHT" else name_stem(data.name))
    return tuple(traits)


def _plain(value: Any) -> str:
    if isinstance(value, ID):
        return value.name
    if hasattr(value, "to_dict"):
        return repr(value.to_dict())
    return repr(list(value) if hasattr(value, "__len__") else value)
