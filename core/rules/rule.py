"""The one record that says all about a rule. Flags, the tab, reports and the manual read it."""

from collections.abc import Callable
from typing import NamedTuple

from ..progress import Steps
from ..scene.findings import Finding, Severity
from .level import Level
from .pairs import Searcher


class Need(NamedTuple):
    is_met: Callable[[Level], object]
    lack: str
    """Follows "not checked: "."""


class Option(NamedTuple):
    """A length, zero or more, in the level's units."""

    key: str
    flag: str
    label: str
    help: str
    default: float = 0.0
    """In metres."""


class Rule(NamedTuple):
    code: str
    label: str
    """A heading for its findings."""
    nouns: tuple[str, str]
    """For counting one, and several."""
    find: Callable[[Level], Steps[list[Finding]]]
    finds: str
    why: str
    """What a player would notice."""
    example: str
    remedy: str
    severity: Severity = Severity.ERROR
    """The most that its findings have by default."""
    severity_note: str = ""
    """Where that differs from finding to finding, how."""
    needs: tuple[Need, ...] = ()
    options: tuple[Option, ...] = ()
    fix: str = ""
    """What its fix does, if it has one."""
    looks_around: bool = False
    """Whether what lies round a prefab has a say, so that each instance has a cause of its own."""
    search: Searcher | None = None
    """Of a rule about pairs of colliders, for Flag Overlaps and Live."""


COLLIDERS = Need(lambda level: level.scene.colliders, "it has no colliders")
NODES = Need(lambda level: level.nodes, "it has no objects")
SOLIDS = Need(lambda level: level.scene.is_solid, "it is a 2D level")
MESHES = Need(lambda level: any(node.drawing for node in level.nodes), "it draws no meshes")
