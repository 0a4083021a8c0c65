"""A model as the scene that Godot imports it as, under the settings of its `.import` file."""

from pathlib import Path

from ...errors import GeometryError, ParseError
from ...maths.linalg import IDENTITY, chain, diagonal
from ..gltf.document import GLTF_SUFFIXES, read_document
from ..linked_files import NO_SUCH_FILE, inside
from ..project import Project
from .model_nodes import ModelNode, ModelReader, ModelResource
from .model_physics import PhysicsMaker
from .resources import Document, Fields, Link, UnsupportedError
from .syntax import parse_sections
from .transforms import transform_value
from .tree_node import MAX_NODE_DEPTH, TreeNode

MODEL_SUFFIXES = (*GLTF_SUFFIXES, ".blend", ".fbx", ".dae", ".obj")
_NEWEST_NAMING = 2


def model_root(link: Link) -> TreeNode:
    """A model that cannot be read costs the level only itself."""
    if not (path := link.file()):
        raise UnsupportedError(NO_SUCH_FILE, link.name)
    if path.suffix.lower() not in GLTF_SUFFIXES:
        reason = f"{path.suffix} models are not read; export it as .glb to have it checked"
        raise UnsupportedError(reason, link.name)
    root = link.holder.project.parsed(path, _import)
    if isinstance(root, str):
        raise UnsupportedError(root, link.name)
    return root


def _import(path: Path, project: Project) -> TreeNode | str:
    """Its root, or why there is none."""
    try:
        return _imported(Document(path, project))
    except (GeometryError, ParseError, UnsupportedError) as error:
        return str(error)


def _imported(holder: Document) -> TreeNode:
    options = _import_options(holder)
    scale = options.number("nodes/root_scale", 1.0)
    applied = scale if options.flag("nodes/apply_root_scale", True) else 1.0
    # A file from before there were versions keeps the first naming.
    naming = options.integer("gltf/naming_version", 0 if options.names() else _NEWEST_NAMING)
    document = read_document(holder.path)
    root = ModelReader(document, naming, applied).root()
    if document.all("animations") or options.flag("animation/import_rest_as_RESET"):
        root.children.append(ModelNode("AnimationPlayer", "AnimationPlayer"))
    _require_shallow(root)
    if applied != scale:
        root.local = chain(diagonal(scale, scale, scale), root.local)
    PhysicsMaker(options, applied).apply(root)
    if (kind := str(options.value("nodes/root_type"))).endswith("3D"):  # Not a script's class.
        root.kind = kind
    node = _tree_node(root, holder)
    if script := options.value("import_script/path"):
        reason = f'its import runs "{script}", and what that adds or changes is not known'
        node.unread, node.is_opaque = UnsupportedError(reason, holder.name), True
    return node


def _import_options(holder: Document) -> Fields:
    path = Path(f"{holder.path}.import")
    options = {}
    if path.is_file():
        with inside(path.name):
            sections = parse_sections(holder.project.text(path))
        options = next((it.properties for it in sections if it.tag == "params"), {})
    return Fields("", ((options, holder),))


def _require_shallow(root: ModelNode) -> None:
    nodes = [root]
    for _ in range(MAX_NODE_DEPTH):
        nodes = [child for node in nodes for child in node.children]
    if nodes:
        raise ParseError(f"its nodes are nested deeper than the limit of {MAX_NODE_DEPTH}")


def _tree_node(node: ModelNode, holder: Document) -> TreeNode:
    values = dict(node.values)
    if node.local != IDENTITY:
        values["transform"] = transform_value(node.local)
    if drawing := node.drawing:
        key = drawing.mesh.key, drawing.materials
        values["mesh"] = ModelResource("ArrayMesh", {"imported": drawing}, key)
    for name, value in values.items():
        if isinstance(value, ModelResource):
            values[name] = Fields(value.kind, (({**value.values, "key": value.key}, holder),))
    made = TreeNode(node.name, Fields(node.kind, ((values, holder),)), holder, owner=holder)
    # Godot names the attachments of bones in ways that changed between its versions.
    made.is_opaque = node.kind == "Skeleton3D"
    for child in node.children:
        own, number = _tree_node(child, holder), 1
        while own.name in made.children:
            number += 1
            own.name = f"{child.name}{number}"
        made.children[own.name] = own
        made.size += own.size
    return made
