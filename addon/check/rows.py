"""The rows of the lists: a heading for each rule, and a few words for each finding or note."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from bpy.props import IntProperty, StringProperty
from bpy.types import PropertyGroup

from ...core.check.ranking import Group
from ...core.rules.registry import RULES
from ...core.scene.collider import PART_SEPARATOR
from ...core.scene.findings import Finding, Severity
from ...core.wording import printable
from ..notes import NoteGroup
from ..units import area_text, length_text

_LENGTHS = ("depth", "width", "height", "distance")
# Every collider has one, so it tells none from another.
_MARKER = re.compile(
    r"^(U[BSC][XP]|MCDCX)_|[-_](conv)?col(only|lider)?(?=$|[._\d ])", re.IGNORECASE
)


class Line(PropertyGroup):
    """Holds a place in the list of findings. What it shows is worked out as it is drawn."""


class NoteRow(PropertyGroup):
    name: StringProperty(name="Objects", description="Click to select and frame")
    message: StringProperty()
    icon: StringProperty()
    count: IntProperty(default=1)
    first: StringProperty()


class Heading(NamedTuple):
    group: Group
    size: int
    is_open: bool

    @property
    def label(self) -> str:
        return label_of_code(self.group.code)

    @property
    def is_note(self) -> bool:
        return self.group.severity is Severity.NOTE


def label_of_code(code: str) -> str:
    return RULES[code].label if code in RULES else code.title()


def subjects_of(findings: Sequence[Finding]) -> list[str]:
    """They have one cause, and the first speaks for all. The one to look at comes first."""
    finding = findings[0]
    if len(findings) > 1:
        parts = [c.label.rpartition(PART_SEPARATOR)[2] for c in finding.pair]
        names = parts or [finding.details.get("culprit", finding.objects[0])]
    else:
        # The smaller first: a floor is in half the rows, and tells none from another.
        parts = sorted(finding.pair, key=lambda c: c.size) or finding.nodes[:2]
        names = [part.label for part in parts] or finding.objects[:2]
    names = list(dict.fromkeys(names))
    short = [*map(unmarked, names)]
    # A collider and its mesh differ only in the marker.
    return short if len(set(short)) == len(names) else [*map(printable, names)]


def amount_of(findings: Sequence[Finding]) -> str:
    details = findings[0].details
    if len(findings) > 1:
        return f"×{len(findings):,}"
    if "area" in details:
        return area_text(details["area"])
    return next((length_text(details[key]) for key in _LENGTHS if key in details), "")


def message_of(finding: Finding) -> str:
    """A bare length in it gets its unit."""
    message = finding.message
    for value in (finding.details[key] for key in _LENGTHS if key in finding.details):
        numbers = "|".join(re.escape(f"{value:.{digits}g}") for digits in (4, 3))
        bare = rf'(?<= )({numbers})(?![\d°]|\.\d| m\b)(?=[^"]*$)'
        message = re.sub(bare, length_text(value), message, count=1)
    return message


def unmarked(name: str) -> str:
    return printable(_MARKER.sub("", name) or name)


def fill_with_notes(row: Any, group: NoteGroup) -> None:
    names = group.names
    row.name, row.first = printable(", ".join(names[:10])), printable(names[0])
    row.message, row.count = printable(group.message(most=5)), len(names)
    row.icon = "ERROR" if group.warning else "INFO"


def elided(name: str, room: int) -> str:
    """In this many characters. Names differ most at their ends, so those are kept."""
    if len(name) <= room:
        return name
    head = max(1, room - 4) // 2
    return f"{name[:head]}…{name[head + 1 - max(room, 4) :]}"
