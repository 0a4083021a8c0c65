"""What one side of a map has, and the other lacks or has otherwise."""

from ..progress import Steps
from ..scene.findings import Finding
from .level import Level
from .rule import Rule


def _find(level: Level) -> Steps[list[Finding]]:
    outdated = [problem for problem in level.scene.problems if problem.code == ASYMMETRIC.code]
    if level.settings.symmetry is None:
        return outdated
    # Importing it takes longer than a small check, and most levels have no symmetry.
    from .sides import compare_sides

    return (yield from compare_sides(level, level.settings.symmetry, outdated))


ASYMMETRIC = Rule(
    "asymmetric",
    "Asymmetries",
    ("asymmetry", "asymmetries"),
    _find,
    finds="With a mirror or a rotation given: what differs between the parts of a map, in place, "
    "shape, facing, collision, kind of marker or a light's power. Also outdated copies.",
    why="One team has cover, a line of sight or a floor that the other lacks.",
    example="A wall that collides on the red side only.",
    remedy="Make one side the image of the other.",
)
