"""What the check of one file came to."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ..scene.collider import Collider
from ..scene.findings import Finding, Severity, Unread
from ..scene.scene import Scene


@dataclass
class FileReport:
    path: str
    colliders: Sequence[Collider] = ()
    findings: list[Finding] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    error: str = ""
    """Why the file was not checked, or not all of it."""
    known: int = 0
    """How many findings a baseline excused."""
    axes: tuple[int, int] = (0, 1)
    """The two along which a map of solids is drawn."""
    y_down: bool = False
    unread: Sequence[Unread] = ()
    not_checked: dict[str, str] = field(default_factory=dict)
    """For each rule that the level lacks something for, what that is."""
    excused: int = 0
    """How many findings were ignored or accepted where they stand."""
    choices: Sequence[str] = ()
    scene: Scene | None = None

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity is Severity.ERROR]

    @property
    def has_no_colliders(self) -> bool:
        """Not even unreadable ones."""
        return not self.colliders and all(f.code != "bad_collider" for f in self.findings)
