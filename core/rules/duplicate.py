"""The same thing twice in one place."""

from ..progress import Steps
from ..scene.changes import Delete, Fix
from ..scene.findings import Finding
from ..scene.node import Node
from ..scene.stacks import Stack
from .geometry import middle_of
from .level import Level
from .rule import NODES, Rule


def _find(level: Level) -> Steps[list[Finding]]:
    yield 0.0
    return [_finding(level, stack) for stack in level.stacks]


def _finding(level: Level, stack: Stack) -> Finding:
    original = stack.original
    copies = [copy for copy in stack.copies if not level.ignores(copy, "duplicate")] or stack.copies
    if len(copies) == 1:
        subject = f'"{copies[0].label}" is a copy'
    else:
        subject = f'"{copies[0].label}" and {len(copies) - 1:,} more are copies'
    return Finding(
        "duplicate",
        tuple(node.name for node in (original, *copies)),
        f'{subject} of "{original.label}" in the same place',
        {"count": len(copies) + 1, "point": _point(level, original)},
        nodes=(*copies, original),
        fixes=_fixes([copy for copy in copies if stack.is_spare(copy) and not copy.is_inherited]),
    )


def _point(level: Level, node: Node) -> tuple[float, ...]:
    if node.colliders and not node.place:
        return middle_of(node.colliders[0].shape.bounds)
    return level.in_shapes(node.position)


def _fixes(spare: list[Node]) -> tuple[Fix, ...]:
    if not spare:
        return ()
    label = f'Delete "{spare[0].label}"' if len(spare) == 1 else f"Delete {len(spare):,} Copies"
    return (Fix(label, tuple(map(Delete, spare)), is_safe=True),)


DUPLICATE = Rule(
    "duplicate",
    "Duplicates",
    ("duplicate", "duplicates"),
    _find,
    finds="The same prefab, mesh or shape twice in one place, with the same properties.",
    why="A pickup counts twice, a guard has a twin, or a prop is drawn twice for nothing.",
    example="A crate that was duplicated, and whose move was cancelled.",
    remedy="Delete the copies, or move them to where they were meant to go.",
    needs=(NODES,),
    fix="Deletes the extra copies.",
)
