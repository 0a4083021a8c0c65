"""The same thing twice in one place."""

from difflib import get_close_matches

from ..progress import Steps
from ..scene.changes import Delete, Fix
from ..scene.findings import Finding, Severity
from ..scene.node import Node, Role
from ..scene.stacks import Stack
from .geometry import middle_of
from .level import Level
from .props import find_props, is_drawn
from .rule import NODES, Rule


def _find(level: Level) -> Steps[list[Finding]]:
    yield 0.0
    pieces = _pieces_of_props(level)
    told = {stack.original for stacks in pieces.values() for stack in stacks}
    return [
        _finding(level, stack, pieces.get(stack.original, []))
        for stack in level.stacks
        if stack.original not in told
    ]


def _pieces_of_props(level: Level) -> dict[Node, list[Stack]]:
    """By doubled mesh: the stacks of colliders such as `UCX_Crate` that were doubled with it."""
    stacks = {
        stack.original: stack
        for stack in level.stacks
        if stack.original.drawing
        and all(stack.is_spare(copy) and not copy.is_inherited for copy in stack.copies)
        and not any(level.ignores(node, "duplicate") for node in (stack.original, *stack.copies))
    }
    if len(stacks) < 2:
        return {}
    return {
        prop.meshes[0]: [stacks[it] for it in prop.holders if it in stacks and not is_drawn(it)]
        for prop in level.shared(find_props)
        if prop.is_named and prop.meshes[0] in stacks
    }


def _finding(level: Level, stack: Stack, pieces: list[Stack]) -> Finding:
    original = stack.original
    copies = [copy for copy in stack.copies if not level.ignores(copy, "duplicate")] or stack.copies
    if len(copies) == 1:
        subject = f'"{copies[0].label}" is a copy'
    else:
        subject = f'"{copies[0].label}" and {len(copies) - 1:,} more are copies'
    spare = [copy for copy in copies if stack.is_spare(copy) and not copy.is_inherited]
    colliders = [copy for piece in pieces for copy in piece.copies]
    beside = ", colliders included" if colliders else ""
    finding = Finding(
        "duplicate",
        tuple(node.name for node in (original, *copies)),
        f'{subject} of "{original.label}" in the same place{beside}',
        {"count": len(copies) + 1, "point": _point(level, original)},
        nodes=(*copies, original),
        fixes=_fixes(level, original, spare, colliders),
    )
    if not _is_a_pool(original):
        return finding
    return finding._replace(
        message=f"{finding.message}, but a script may part them",
        severity=Severity.NOTE,
        fixes=tuple(fix._replace(is_safe=False) for fix in finding.fixes),
    )


def _is_a_pool(node: Node) -> bool:
    """Debris, shots and sensors are left unplaced, under the script that sends them out."""
    is_lively = node.script or node.role in (Role.MOVING, Role.AREA)
    is_unplaced = not any(row[3] for row in node.local[:3])
    return bool(is_lively and is_unplaced and node.parent and node.parent.script)


def _point(level: Level, node: Node) -> tuple[float, ...]:
    if node.colliders and not node.place:
        return middle_of(node.colliders[0].shape.bounds)
    return level.in_shapes(node.position)


def _fixes(
    level: Level, original: Node, spare: list[Node], colliders: list[Node]
) -> tuple[Fix, ...]:
    if not spare:
        return ()
    label = f'Delete "{spare[0].label}"' if len(spare) == 1 else f"Delete {len(spare):,} Copies"
    # A copy on other collision layers may be the one that the player meets.
    kept = _bits(level, original)
    is_safe = all(_bits(level, copy) <= kept for copy in spare)
    # So may one whose author tried to excuse it, and misspelt the code.
    codes = {code for node in (original, *spare) for up in node.lineage() for code in up.ignored}
    is_safe = is_safe and not get_close_matches("duplicate", codes)
    return (Fix(label, tuple(map(Delete, (*spare, *colliders))), is_safe),)


def _bits(level: Level, node: Node) -> set[tuple[int, int]]:
    colliders = (collider for member in level.tree.family(node) for collider in member.colliders)
    return {(it.physics.layer_bits, it.physics.mask_bits) for it in colliders}


DUPLICATE = Rule(
    "duplicate",
    "Duplicates",
    ("duplicate", "duplicates"),
    _find,
    finds="The same prefab, mesh or shape twice in one place, with the same properties.",
    why="A pickup counts twice, a guard has a twin, or a prop is drawn twice for nothing.",
    example="A crate that was duplicated, and whose move was cancelled.",
    remedy="Delete the copies, or move them to where they were meant to go.",
    severity_note="a note for bodies that are left at the origin of a scripted node",
    needs=(NODES,),
    fix="Deletes the extra copies.",
)
