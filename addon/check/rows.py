"""The rows of the two lists: what each holds, and its few characters."""

import re
from collections.abc import Sequence
from typing import Any

from bpy.props import IntProperty, StringProperty
from bpy.types import PropertyGroup

from ...core.check.findings import Finding
from ...core.reports.plain import printable
from ...core.scene.collider import PART_SEPARATOR
from ..notes import NoteGroup
from ..units import length_text

CODE_LABELS = {
    "overlap": ("Overlaps", "SELECT_INTERSECT"),
    "gap": ("Gaps", "ARROW_LEFTRIGHT"),
    "step": ("Steps", "IPO_CONSTANT"),
    "bad_collider": ("Bad Colliders", "ERROR"),
    "mirrored": ("Mirrored", "MOD_MIRROR"),
    "sheared": ("Sheared", "MOD_SIMPLEDEFORM"),
    "zero_scale": ("Zero Scale", "FULLSCREEN_EXIT"),
    "asymmetric": ("Asymmetric", "ARROW_LEFTRIGHT"),
}
_AMOUNTS = ("depth", "width", "height", "distance")
# Every collider has one, so it tells none from another.
_MARKER = re.compile(
    r"^(U[BSC][XP]|MCDCX)_|[-_](conv)?col(only|lider)?(?=$|[._\d ])", re.IGNORECASE
)


class Row(PropertyGroup):
    name: StringProperty(name="Objects", description="Click to select and frame")
    message: StringProperty()
    icon: StringProperty()
    amount: StringProperty()
    count: IntProperty(default=1)
    first: StringProperty()
    second: StringProperty()
    subjects: StringProperty()
    """What the row shows: one name to a line, without what all have in common."""


def fill_with_findings(row: Any, findings: Sequence[Finding]) -> None:
    """They have one cause, and the first speaks for all."""
    finding = findings[0]
    details = finding.details
    amount = next((details[key] for key in _AMOUNTS if key in details), None)
    row.name, row.message = printable(", ".join(finding.objects)), printable(finding.message)
    row.icon = "DUPLICATE" if details.get("kind") == "duplicate" else CODE_LABELS[finding.code][1]
    row.amount, row.count = "" if amount is None else length_text(amount), len(findings)
    row.first, row.second = finding.objects[0], finding.objects[-1]
    if len(findings) > 1:
        parts = [c.label.rpartition(PART_SEPARATOR)[2] for c in finding.pair]
        names = parts or [details.get("culprit", finding.objects[0])]
    else:
        # The smaller first: a floor is in half the rows, and tells none from another.
        names = [c.label for c in sorted(finding.pair, key=lambda c: c.size)] or finding.objects
    row.subjects = "\n".join(map(unmarked, names))


def unmarked(name: str) -> str:
    return printable(_MARKER.sub("", name) or name)


def fill_with_notes(row: Any, group: NoteGroup) -> None:
    names = group.names
    row.name = printable(", ".join(names[:10]))
    row.first = names[0]
    row.subjects = printable(names[0])
    row.message, row.count = printable(group.message(most=5)), len(names)
    row.icon = "ERROR" if group.warning else "INFO"


def shortened(names: Sequence[str], room: int) -> str:
    """In about this many characters. Names differ most at their ends, so those are kept."""
    spare = max(room - 2 * (len(names) - 1), 4 * len(names))
    shares = {}
    for done, name in enumerate(sorted(names, key=len)):
        shares[name] = min(len(name), spare // (len(names) - done))
        spare -= shares[name]
    return ", ".join(_elided(name, shares[name]) for name in names)


def _elided(name: str, room: int) -> str:
    if len(name) <= room:
        return name
    head = max(0, room - 6) // 2
    return f"{name[:head]}…{name[head + 1 - room :]}"
