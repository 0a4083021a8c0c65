"""Bodies and shapes under a stretch, shear or mirror, in an engine's own scene.

Which of these go wrong was measured in Godot 4.6. What is wrong on either of its 3D physics engines
counts as wrong.
"""

from math import hypot

from ..maths.linalg import Matrix, determinant, is_finite
from ..maths.tolerances import ZERO_SCALE
from ..maths.trs import decompose_affine
from ..progress import Steps
from ..scene.changes import Fix, Unscale
from ..scene.findings import Finding, Severity
from ..scene.node import Node
from ..scene.scene import Source
from .geometry import sides_of
from .level import Level
from .rule import COLLIDERS, Need, Rule
from .transforms import is_square

# The share of a size that editors leave behind by rounding.
_ROUNDING = 1e-3
# A player feels a collider that is off by this share of its size, and by this much.
_FELT_SHARE, _FELT_METRES = 0.1, 0.05
# In 2D only the contacts are off, and by a part of the stretch.
_FELT_FLAT_SHARE = 0.3
_UNTURNED = (1, 0, 0, 0, 1, 0, 0, 0, 1)
_ROUND = ("sphere", "capsule", "cylinder")


def _find(level: Level) -> Steps[list[Finding]]:
    faults: dict[Node, tuple[Node, str, str]] = {}
    holders = [node for node in level.nodes if node.colliders and is_finite(node.world)]
    for done, node in enumerate(holders):
        body = level.body_of(node.colliders[0]) or node
        if found := _fault(level, node, body):
            culprit, fault, harm = found
            if culprit not in faults or (harm and not faults[culprit][2]):
                faults[culprit] = node, fault, harm
        if not done % 256:
            yield done / len(holders)
    return [_finding(level, culprit, *rest) for culprit, rest in faults.items()]


def _fault(level: Level, node: Node, body: Node) -> tuple[Node, str, str] | None:
    """The node to blame, a word for the fault, and what the engine then gets wrong."""
    if body.kind.startswith("RigidBody"):
        scaled = [link for link in body.lineage() if _is_resized(level, link.local)]
        if scaled:
            return scaled[0], "scaled", f'Godot resets the scale of the rigid body "{body.label}"'
    if not (fault := _distortion(level, node.world)):
        return None
    culprits = [link for link in node.lineage() if _distortion(level, link.local)]
    return (culprits[-1] if culprits else node), fault, _harm(level, node)


def _lengths(level: Level, matrix: Matrix) -> list[float]:
    return [hypot(matrix[0][axis], matrix[1][axis], matrix[2][axis]) for axis in level.axes]


def _unevenness(lengths: list[float]) -> float:
    return 1 - min(lengths) / (max(lengths) or 1)


def _is_resized(level: Level, matrix: Matrix) -> bool:
    resized = any(abs(length - 1) > _FELT_SHARE / 2 for length in _lengths(level, matrix))
    return resized or determinant(matrix) < 0


def _distortion(level: Level, matrix: Matrix) -> str:
    if matrix[0][:3] + matrix[1][:3] + matrix[2][:3] == _UNTURNED:
        return ""
    if not is_square(matrix) and decompose_affine(matrix).skew > _ROUNDING:
        return "sheared"
    if _unevenness(_lengths(level, matrix)) > _ROUNDING:
        return "stretched"
    return "mirrored" if determinant(matrix) < 0 else ""


def _harm(level: Level, node: Node) -> str:
    lengths, is_solid = _lengths(level, node.world), level.scene.is_solid
    error = 0.0 if is_square(node.world) else decompose_affine(node.world).skew
    kind = "shape"
    if min(lengths) < ZERO_SCALE:
        return f'the shape "{node.label}" is flat, and Godot logs errors about it'
    if node.shape_kind in _ROUND:
        kind = "circle" if node.shape_kind == "sphere" and not is_solid else node.shape_kind
        if kind == "cylinder":
            del lengths[1]  # Along its axis, both engines stretch it.
        error = max(error, _unevenness(lengths))
    elif not is_solid:
        return ""
    reach = max(sides_of(node.colliders[0].shape.bounds)) / 2
    share = _FELT_SHARE if is_solid else _FELT_FLAT_SHARE
    if error > share and error * reach > _FELT_METRES * level.scene.metre:
        return f'the {kind} "{node.label}" does not collide where it is drawn'
    return ""


def _finding(level: Level, culprit: Node, shape: Node, fault: str, harm: str) -> Finding:
    scale = ", ".join(f"{length:.3g}" for length in _lengths(level, culprit.local))
    size = f" by ({scale})" if fault in ("stretched", "scaled") else ""
    result = f", so {harm}" if harm else ", which Godot's physics does not support"
    return Finding(
        "scaled",
        (culprit.name,),
        f'"{culprit.label}" is {fault}{size}{result}',
        {"kind": fault, "culprit": culprit.name, "point": level.in_shapes(shape.position)},
        nodes=tuple(dict.fromkeys((culprit, shape))),
        severity=Severity.ERROR if harm else Severity.NOTE,
        fixes=(Fix(f'Take the scale off "{culprit.label}"', (Unscale(culprit),), is_safe=True),),
    )


SCALED = Rule(
    "scaled",
    "Scaled Physics",
    ("scaled body", "scaled bodies"),
    _find,
    finds="In a Godot scene, a body or shape under a stretch, shear or mirror.",
    why="It collides somewhere else than it is drawn.",
    example="A barrel with a cylinder shape, whose parent is stretched along X.",
    remedy="Set the scale back to 1 and resize the shape, or run `spirit-level repair`.",
    severity_note="a note where the engine still collides as it draws",
    needs=(
        Need(lambda level: level.scene.source is Source.GODOT, "it is no Godot scene"),
        COLLIDERS,
    ),
    fix="Puts the scale into the shapes, where that is exact.",
)
