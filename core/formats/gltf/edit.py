"""Reflect and Repair on a glTF document, with the meaning that they have in Blender.

Both raise `NeedsBlenderError` for data that they cannot change. After any error the document is
half edited, and must not be saved.
"""

from collections.abc import Iterable, Iterator, Sequence

from ...edit.notes import Note, Outcome
from ...edit.plan import Step
from ...errors import GeometryError
from ...maths.engines import GLTF
from ...maths.linalg import FLIP_X, IDENTITY, chain
from ...maths.reflection import householder
from ...maths.trs import decompose_affine
from ...rules.transforms import is_flat
from .accessors import read_columns
from .apply import apply_steps
from .bodies import shapes_of
from .copies import duplicate_nodes, stand_in_rigs
from .document import Document
from .hierarchy import Hierarchy, channels_of, instance_matrices
from .instances import lift_mirrors
from .physics import lenders
from .plan import RepairPlanner, is_flattened, is_rigid, plan_reflection, rigs_to_bake
from .references import NAMING_FROM_THE_FILE
from .schema import INSTANCING, LEVELS_OF_DETAIL, LIGHTS, OMI_SPAWN, PHYSICS_EXTENSIONS, VISIBILITY

_UNDERSTOOD = {INSTANCING, LEVELS_OF_DETAIL, LIGHTS, VISIBILITY, OMI_SPAWN, *PHYSICS_EXTENSIONS}


def reflect_document(
    document: Document,
    normal: Sequence[float],
    point: Sequence[float] = (0, 0, 0),
    *,
    patterns: Sequence[str] | None = None,
    handedness: str = "bake",
    duplicate: bool = False,
) -> Outcome:
    """The plane is in Blender's axes. `handedness` is "bake", "pose" or "scale"."""
    mirror = GLTF.from_blender(householder(normal, point))
    tree = Hierarchy(document)
    family = _chosen(tree, patterns)
    if tree.single_root is not None and _only_groups(tree, tree.single_root):
        family.discard(tree.single_root)  # It is the scene, and must keep its place.
    stuck = tree.with_descendants(
        index for index, parent in _unselected_parents(tree, family) if is_flattened(tree, parent)
    )
    verb = "was not copied" if duplicate else "was left alone"
    notes = _notes(tree, stuck, f"{verb}, because it or its parent has a scale of zero")
    family -= stuck
    count = sum(map(tree.is_object, family))
    if duplicate:
        family = duplicate_nodes(tree, family)
        tree = Hierarchy(document)
        text = "names nodes from outside them, so it knows the originals and not their copies"
        used = document.root.get("extensionsUsed", ())
        notes += [Note(name, text) for name in NAMING_FROM_THE_FILE if name in used]
    if stand_ins := list(stand_in_rigs(tree, family)):
        tree = Hierarchy(document)
    steps = plan_reflection(tree, family, mirror, handedness)
    notes += [*stand_ins, *_loose_ties(tree, family), *_unknown_extensions(tree, steps)]
    if handedness == "scale":
        baked = rigs_to_bake(tree, family)
        skinned = (index for index in family if baked.intersection(tree.joints_of(index)))
        text = "was baked with its rig, because a skinned mesh has no scale of its own"
        notes += _notes(tree, skinned, text, warning=False)
    return Outcome(count, notes + apply_steps(tree, steps, bakes=handedness != "pose"))


def repair_document(document: Document, patterns: Sequence[str] | None = None) -> Outcome:
    tree = Hierarchy(document)
    asked = _chosen(tree, patterns)
    if lifted := lift_mirrors(tree, asked):
        tree, asked = Hierarchy(document), asked | lifted
    planner = RepairPlanner(tree)
    ancestors = planner.ancestors_at_fault(asked)
    steps = planner.plan(tree.with_descendants([*asked, *ancestors]))
    changed = {_object_of(tree, index) for index, step in steps.items() if step.moves}
    text = "was repaired too, as the cause of a fault in its child"
    notes = [
        Note(tree.labels[index], text, False, f'"{tree.labels[child]}"')
        for index, child in ancestors.items()
        if index in changed
    ]
    notes += _notes(tree, lifted, "now holds the instances that were mirrored", warning=False)
    meshes = len(document.all("meshes"))
    notes += [*_unknown_extensions(tree, steps), *apply_steps(tree, steps)]
    stretched = (i for i, step in steps.items() if step.change not in (IDENTITY, FLIP_X))
    parted = (index for index in stretched if tree.nodes[index].get("mesh", -1) >= meshes)
    notes += _notes(tree, parted, "got a copy of its mesh, to hold its shear", warning=False)
    return Outcome(len(changed), [*notes, *_unrepaired(Hierarchy(document), asked)])


def _notes(tree: Hierarchy, nodes: Iterable[int], text: str, warning: bool = True) -> list[Note]:
    return [Note(tree.labels[index], text, warning) for index in nodes if tree.is_object(index)]


def _object_of(tree: Hierarchy, index: int) -> int:
    return next(filter(tree.is_object, tree.lineage(index)))


def _only_groups(tree: Hierarchy, index: int) -> bool:
    node = tree.nodes[index]
    if "mesh" in node or tree.is_aimed(index) or index in tree.bones:
        return False
    try:
        return not any(shapes_of(tree, index))
    except GeometryError:
        return False


def _chosen(tree: Hierarchy, patterns: Sequence[str] | None) -> set[int]:
    """A mesh belongs to its rig, as in Blender, wherever its node may be."""
    family = tree.with_descendants(tree.matching(patterns)) - lenders(tree)
    skinned = (i for i in tree.order if tree.joints_of(i) and family.issuperset(tree.joints_of(i)))
    return family | tree.with_descendants(skinned)


def _unselected_parents(tree: Hierarchy, family: set[int]) -> list[tuple[int, int]]:
    return [
        (i, parent) for i, parent in tree.parents.items() if i in family and parent not in family
    ]


def _loose_ties(tree: Hierarchy, family: set[int]) -> Iterator[Note]:
    for index, parent in _unselected_parents(tree, family):
        mover = next(filter(tree.keyed.__contains__, tree.lineage(parent)), None)
        if mover is not None and not tree.joints_of(index):
            text = "is the mirror image only at rest, as it follows keys that were not reflected"
            yield Note(tree.labels[index], text, detail=f'"{tree.labels[mover]}"')


def _unknown_extensions(tree: Hierarchy, steps: dict[int, Step]) -> Iterator[Note]:
    text = "has new axes, and an extension whose numbers were kept as they are"
    for index, step in steps.items():
        if step.change != IDENTITY:
            for name in tree.nodes[index].get("extensions", {}).keys() - _UNDERSTOOD:
                yield Note(tree.labels[index], text, False, name)


def _unrepaired(tree: Hierarchy, asked: set[int]) -> Iterator[Note]:
    def note(index: int, fault: str, reason: str = "") -> Note:
        text = f"could not be repaired, and {fault}"
        return Note(tree.labels[index], f"{text}, because {reason}" if reason else text)

    for index in asked:
        world = tree.worlds[index]
        parts = decompose_affine(world)
        instances = instance_matrices(tree.document, tree.nodes[index])
        placed = [decompose_affine(chain(world, instance)) for instance in instances]
        if is_flat(parts):
            yield note(index, "has a scale of zero")
        elif parts.sheared or decompose_affine(tree.locals[index]).sheared:
            yield note(index, "is still sheared", _why_sheared(tree, index))
        elif any(instance.sheared for instance in placed):
            yield note(index, "has instances that are still sheared")
        if any(instance.mirrored for instance in placed):
            yield note(index, "has instances that are still mirrored")
    for animation, record, node, path in channels_of(tree.document):
        if path == "scale" and node is not None and node in asked:
            sampler = animation["samplers"][record["sampler"]]
            keys = list(zip(*read_columns(tree.document, sampler["output"], "VEC3"), strict=True))
            values = keys[1::3] if sampler.get("interpolation") == "CUBICSPLINE" else keys
            if any(x * y * z < 0 for x, y, z in values):
                yield note(node, "is still mirrored", "its scale changes sign as it is animated")


def _why_sheared(tree: Hierarchy, index: int) -> str:
    if tree.turns_or_scales(index):
        return "its rotation or scale is animated"
    if is_rigid(tree, index):
        return "bones, instances and physics shapes cannot take a stretch"
    return "a node near it is animated, or cannot take a stretch"
