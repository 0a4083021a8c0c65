"""Repair: stretch, shear and mirror go off bodies and shapes, and nothing moves."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from math import hypot
from typing import NamedTuple

from ....edit.notes import Note
from ....edit.plan import Step, undoing, world_squaring
from ....maths.linalg import IDENTITY, Matrix, chain, column, determinant, diagonal
from ....maths.trs import decompose_affine
from ....rules.transforms import is_flat
from ..classes import RIGID_BODIES, Space
from ..scripts import script_of
from ..walk import Placed
from .contents import Content, Kind, baked_content, flip_of, is_height_map, kind_of
from .draft import OUT_OF_REACH, Draft, Edit, Result
from .outsiders import reshaped_elsewhere
from .patch import lineage
from .properties import is_control, placing
from .shapes import UnfitError
from .values import shortest

# As a share of a size: what editors leave behind by rounding, and the check passes over.
_UNEVEN = 1e-3
# A matrix that was saved with six digits gives its scale no better than this.
_SAVED_DIGITS = 5e-6
_ASSIGNED = r"(?:\.\w+)*\s*[-+*/]?=(?!=)"
_SETS_OWN_SCALE = re.compile(rf"""(?im)^\s*(?:self\.)?scale{_ASSIGNED}|self,\s*"scale""")
_SETS_SHAPE = re.compile(rf"(?i)\.(?:shape|polygon){_ASSIGNED}|\bshape\.\w+{_ASSIGNED}")
_CONTENT_PROPERTIES = ("shape", "polygon", "mesh", "size", "radius", "height", "depth")


class _Cure(NamedTuple):
    baked: Matrix
    content: Content


def lengths_of(node: Placed, matrix: Matrix) -> list[float]:
    return [hypot(*column(matrix, axis)) for axis in range(3 if node.space is Space.SOLID else 2)]


def _is_even(lengths: Sequence[float]) -> bool:
    return max(lengths) - min(lengths) <= _UNEVEN * max(lengths)


def is_deformed(node: Placed, matrix: Matrix) -> bool:
    """Stretched or sheared."""
    return not _is_even(lengths_of(node, matrix)) or decompose_affine(matrix).skew > _UNEVEN


def _is_distorted(node: Placed) -> bool:
    return determinant(node.world) < 0 or is_deformed(node, node.world)


def _is_resized(node: Placed) -> bool:
    return any(abs(length - 1) > _UNEVEN for length in lengths_of(node, node.world))


def _is_faulty(node: Placed) -> bool:
    if not kind_of(node).is_physics:
        return False
    return _is_distorted(node) or (node.fields.type in RIGID_BODIES and _is_resized(node))


def carriers(node: Placed) -> Iterable[Placed]:
    """The ancestors whose transforms it has, from the nearest."""
    while node.parent and not node.is_top_level:
        yield (node := node.parent)


def _baked(node: Placed, sheds_size: bool) -> Matrix:
    """D's inverse: what leaves its world matrix square, and of scale 1 if that must change."""
    flip = flip_of(node) if determinant(node.world) < 0 else IDENTITY
    world = chain(node.world, flip)
    if not sheds_size and not is_deformed(node, world):
        return flip
    if decompose_affine(world).skew > _UNEVEN:
        return chain(undoing(world_squaring(world, sheds_stretch=True)), flip)
    x, y, z = (shortest(hypot(*column(world, axis)), _SAVED_DIGITS) for axis in range(3))
    y = x if _is_even((x, y)) else y
    z = x if node.space is Space.SOLID and _is_even((x, z)) else z
    # A height map keeps the size of its squares as a scale along all axes.
    rest = x if is_height_map(node) else 1.0
    return chain(diagonal(x / rest, y / rest, z / rest), flip)


class RepairPlan:
    def __init__(self, draft: Draft, nodes: Sequence[Placed]) -> None:
        """`nodes` have their parents first, and all below them."""
        self._draft = draft
        self.left: dict[Placed, str] = {}
        """The bodies and shapes that keep their fault, with the reason."""
        self.edits: dict[Placed, Edit] = {}
        self.steps: dict[Placed, Step] = {}
        self._cures: dict[Placed, _Cure] = {}
        self.faulty = [node for node in nodes if _is_faulty(node)]
        for node in self.faulty:
            try:
                self._cures[node] = self._cure_of_fault(node)
            except UnfitError as reason:
                self.left[node] = str(reason)
        self._keep_bodies_whole()
        self._plan(nodes)

    @property
    def worlds(self) -> dict[Placed, Matrix]:
        return {node: chain(node.world, step.change) for node, step in self.steps.items()}

    def _cure_of_fault(self, node: Placed) -> _Cure:
        for above in carriers(node):
            if self._draft.is_moved(above) and _is_distorted(above):
                raise UnfitError("it is below a node that is animated")
        return self._cure(node, node.fields.type in RIGID_BODIES)

    def _cure(self, node: Placed, sheds_size: bool) -> _Cure:
        parts = decompose_affine(node.world)
        if is_flat(parts) or parts.skew > 1.57:
            raise UnfitError("it has a scale of zero")
        tracks = self._draft.tracks.get(node, ())
        if self._draft.is_moved(node) or any(
            t.property_path[0] in _CONTENT_PROPERTIES for t in tracks
        ):
            raise UnfitError("it is animated")
        if self._draft.is_out_of_reach(node):
            raise UnfitError(OUT_OF_REACH)
        if _SETS_OWN_SCALE.search(script_of(node.fields)):
            raise UnfitError("its script sets its scale")
        baked = _baked(node, sheds_size)
        content = baked_content(node, baked)
        if kind_of(node) is Kind.SHAPE and any(content) and _is_shaped_by_script(node):
            raise UnfitError("a script sets its shape")
        for child in node.children.values():
            if not child.is_top_level and self._draft.is_moved(child):
                raise UnfitError("a child of it is animated")
            if self._draft.is_out_of_reach(child):
                raise UnfitError(OUT_OF_REACH)
            if is_control(child) and not placing(child, chain(baked, child.local)):
                raise UnfitError("a control below it cannot be skewed")
        return _Cure(baked, content)

    def _keep_bodies_whole(self) -> None:
        """A shape gains nothing below a body that is left, nor a body whose shapes all are."""
        for body in self.faulty:
            if kind_of(body) is not Kind.BODY:
                continue
            shapes = [it for it in body.children.values() if kind_of(it) is Kind.SHAPE]
            if body in self._cures and shapes and all(shape in self.left for shape in shapes):
                del self._cures[body]
                self.left[body] = "none of its shapes can take the change"
            elif body in self.left:
                for shape in filter(self._cures.__contains__, shapes):
                    del self._cures[shape]
                    self.left[shape] = "its body was left"

    def _plan(self, nodes: Sequence[Placed]) -> None:
        """What lies above a repaired node is repaired too where it can be, as it is the cause."""
        causes = {above for node in self._cures for above in carriers(node)}
        rigid = (node for node in self._cures if node.fields.type in RIGID_BODIES)
        above_rigid = {above for node in rigid for above in carriers(node)}
        resized: set[Placed | None] = set()
        for node in nodes:
            parent = None if node.is_top_level else node.parent
            carried = self.steps[parent].handed_down if parent in self.steps else IDENTITY
            cure, takes_part = self._cures.get(node), node in causes or kind_of(node).is_physics
            sheds_size = (node in above_rigid or parent in resized) and _is_resized(node)
            if (
                takes_part
                and node not in self.left
                and (sheds_size or (not cure and _is_distorted(node)))
            ):
                with suppress(UnfitError):
                    cure = self._cure(node, sheds_size)
            if not cure and carried is IDENTITY:
                continue
            baked, (settings, wishes) = cure or (IDENTITY, Content({}))
            self.steps[node] = step = Step(carried, undoing(baked), baked)
            if baked not in (IDENTITY, flip_of(node)):
                resized.add(node)
            self.edits[node] = Edit(
                {**(placing(node, step.applied_to(node.local)) or {}), **settings}, wishes
            )

    @property
    def undoing_bodies(self) -> list[Placed]:
        """Those whose own scale now cancels a stretch that their parent has to keep."""
        return [
            node
            for node in self._cures
            if is_deformed(node, self.steps[node].applied_to(node.local))
        ]


def _is_shaped_by_script(shape: Placed) -> bool:
    """By its own script or its body's, or by that of the instance that it is part of."""
    for depth, node in enumerate(lineage(shape)):
        if (depth < 2 or node.node.prefab) and _SETS_SHAPE.search(script_of(node.fields)):
            return True
        if depth and not node.is_inherited:
            break
    return False


def with_causes(node: Placed) -> Placed:
    """The highest of the distorted nodes above it, or else itself."""
    return [node, *filter(_is_distorted, carriers(node))][-1]


def families(draft: Draft, tops: Iterable[Placed]) -> list[Placed]:
    members = {member for top in tops for member in top.family()}
    return [node for node in draft.nodes if node in members]


def repair_scene(draft: Draft, patterns: Sequence[str] | None = None) -> Result:
    draft.require_godot_4()
    asked = draft.matching(patterns) if patterns else [draft.root]
    causes = {with_causes(node): node for node in asked}
    plan = RepairPlan(draft, families(draft, [*causes, *asked]))
    notes = [
        Note(node.path, f"was left as it is, because {why}") for node, why in plan.left.items()
    ]
    text = "was repaired too, as the cause of a fault in its child"
    notes += [Note(it.path, text, False) for it in causes if it not in asked and it in plan.steps]
    text = "now undoes the stretch of its parent, which has to keep it; Godot's editor marks that"
    notes += [Note(node.path, text, False) for node in plan.undoing_bodies]
    for node, edit in plan.edits.items():
        if any(wish.kind for _, wish in edit.wishes):
            notes.append(Note(node.path, "was a sheared box, and is now a convex shape", False))
    text = "could not be read, so any body in it is still stretched or mirrored"
    unread = (node for node in families(draft, asked) if node.node.unread and _is_distorted(node))
    notes += [Note(node.path, text) for node in unread]
    notes += reshaped_elsewhere(draft, plan.edits)
    return Result(draft.edited(plan.edits, plan.worlds), len(plan.faulty) - len(plan.left), notes)
