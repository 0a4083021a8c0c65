"""A glTF file as scenes to check, read from the file itself.

A scene in 3D is in the file's own axes, where Y is up. One in 2D is in Blender's, in which its
plane is named, so that its outlines lie as they are seen from the top, the front or the side.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ...errors import GeometryError
from ...maths.linalg import IDENTITY, Matrix, chain, transform_point
from ...maths.tolerances import FLOAT32_ALLOWANCE
from ...scene.collider import Collider
from ...scene.findings import Finding, Unread
from ...scene.layout import Layout, choose_layout, given_layout
from ...scene.node import Node, Role
from ...scene.scene import Scene, Source
from ...scene.settings import ENGINE_EXCUSES, Settings
from ...scene.tree import Tree
from ..options import ReadOptions
from .document import Document, read_document
from .fitting import Fitter, placed_bounds
from .hierarchy import Hierarchy
from .models import Models
from .objects import Item, ObjectReader

_TO_BLENDER = ((1.0, 0.0, 0.0, 0.0), (0.0, 0.0, -1.0, 0.0), (0.0, 1.0, 0.0, 0.0), IDENTITY[3])

Decoder = Callable[[Document], object]
"""Puts plain meshes in the place of compressed ones, where it can."""


def read_gltf(path: Path, options: ReadOptions, decode: Decoder | None = None) -> Scene:
    """Its default scene. The others are named as unread."""
    tree, models = _opened(path, decode)
    (_, roots), *others = scene_roots(tree)
    scene = _scene(tree, models, roots, options)
    reason = "it is another scene of the file, and only the default one was read"
    unread = [Unread(name, reason, may_collide=False) for name, _ in others]
    return scene._replace(unread=[*scene.unread, *unread])


def read_gltf_scenes(
    path: Path, options: ReadOptions, decode: Decoder | None = None
) -> Iterator[Scene]:
    """An engine shows one at a time. The default one is first, and a name means one node in all."""
    tree, models = _opened(path, decode)
    return (_scene(tree, models, roots, options) for _, roots in scene_roots(tree))


def scene_roots(tree: Hierarchy) -> list[tuple[str, Sequence[int]]]:
    """The name and the roots of each scene that holds something, with the default one first."""
    scenes, default = tree.document.all("scenes"), tree.document.root.get("scene")
    if not scenes:
        return [
            ("Scene", [i for i in tree.order if i not in tree.parents and not tree.is_lower(i)])
        ]
    order = sorted(range(len(scenes)), key=lambda index: index != default)
    named = [(scenes[i].get("name") or f"Scene {i}", scenes[i].get("nodes", [])) for i in order]
    return [(name, roots) for name, roots in named if roots] or named[:1]


def _opened(path: Path, decode: Decoder | None) -> tuple[Hierarchy, Models]:
    document = read_document(path)
    if decode:
        decode(document)
    return Hierarchy(document), Models(document)


def _scene(tree: Hierarchy, models: Models, roots: Sequence[int], options: ReadOptions) -> Scene:
    reader = ObjectReader(tree, models, options.colliders)
    items = reader.read(roots)
    layout, choices = _layout(items, options)
    is_solid = layout.space == "SOLID"
    first, second = map("XYZ".index, layout.plane)
    axes = IDENTITY if is_solid else _TO_BLENDER
    fitter = Fitter(None if is_solid else (first, second))
    problems = [*reader.problems]
    colliders = [list(_colliders(item, axes, fitter, problems)) for item in items]
    scene = Scene(
        [collider for own in colliders for collider in own],
        Settings(allowance=FLOAT32_ALLOWANCE),
        problems=problems,
        warnings=reader.warnings,
        tree=Tree(lambda: _nodes(items, colliders, axes)),
        source=Source.GLTF,
        is_solid=is_solid,
        up=1 if is_solid else 2,
        plane=(first, second),
        unread=[_in_axes(it, axes, fitter.plane) for it in reader.unread],
        choices=choices,
    )
    return scene.with_settings(dict.fromkeys(ENGINE_EXCUSES, True))


def _layout(items: Sequence[Item], options: ReadOptions) -> tuple[Layout, list[str]]:
    if given := given_layout(options.space, options.plane):
        return given, []
    meshes = [(form.mesh, node) for node, forms in items for form in forms]
    meshes = meshes or [(node.drawing.mesh, node) for node, _ in items if node.drawing]
    boxes = [placed_bounds(mesh.bounds, chain(_TO_BLENDER, node.world)) for mesh, node in meshes]
    spawns = [transform_point(_TO_BLENDER, n.position) for n, _ in items if n.role is Role.SPAWN]
    layout = choose_layout(boxes, options.space, options.plane, spawns)
    return layout, [layout.choice] if layout.space == "FLAT" else []


def _colliders(
    item: Item, axes: Matrix, fitter: Fitter, problems: list[Finding]
) -> Iterator[Collider]:
    node = item.node
    for form in item.forms:
        try:
            shape, span = fitter.fit(form.kind, form.mesh, chain(axes, node.world))
        except GeometryError as error:
            message = f'"{node.label}" cannot be read: {error}'
            problems.append(Finding("bad_collider", (node.name,), message))
        else:
            yield Collider(node.name, shape, node.part, "", form.body, span, form.physics)


def _nodes(
    items: Sequence[Item], colliders: Sequence[Sequence[Collider]], axes: Matrix
) -> list[Node]:
    made: dict[Node | None, Node] = {}
    for (node, _), own in zip(items, colliders, strict=True):
        made[node] = replace(
            node,
            parent=made.get(node.parent),
            local=node.local if node.parent else chain(axes, node.local),
            world=chain(axes, node.world),
            colliders=own,
        )
    return list(made.values())


def _in_axes(unread: Unread, axes: Matrix, plane: tuple[int, int] | None) -> Unread:
    if not (unread.bounds and plane):
        return unread
    box = placed_bounds(unread.bounds, axes)
    return unread._replace(bounds=tuple(box[axis + end] for end in (0, 3) for axis in plane))
