"""What the lists show. It lives on the window manager, so it is neither saved nor undone."""

from typing import Any

import bpy
from bpy.props import CollectionProperty, EnumProperty, IntProperty, PointerProperty, StringProperty
from bpy.types import Context, PropertyGroup

from ..core.bench.runner import Timing
from ..core.level.findings import CODES, Finding
from ..core.reports.plain import printable, tally
from .access import window_manager
from .notes import NoteGroup
from .scene.selection import show_objects
from .settings import GROUP

# A list is redrawn whole, so it holds only the worst. Counts and reports cover all.
MAX_ROWS = 500
CODE_LABELS = {
    "overlap": ("Overlaps", "SELECT_INTERSECT"),
    "gap": ("Gaps", "ARROW_LEFTRIGHT"),
    "bad_collider": ("Bad Colliders", "ERROR"),
    "mirrored": ("Mirrored", "MOD_MIRROR"),
    "sheared": ("Sheared", "MOD_SIMPLEDEFORM"),
    "zero_scale": ("Zero Scale", "FULLSCREEN_EXIT"),
}


class Latest:
    """The results themselves, of which the rows are a view."""

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self.findings: list[Finding] | None = None
        self.tally = ""
        self.ranked: list[tuple[int, float, str, int, Finding]] = []
        self.listed: list[Finding] = []
        self.matching = 0
        self.notes: list[NoteGroup] = []
        self.timings: list[Timing] = []
        self.benchmark_progress: float | None = None


latest = Latest()


class Row(PropertyGroup):
    name: StringProperty(name="Objects", description="Click to select and frame")
    message: StringProperty()
    icon: StringProperty()
    amount: StringProperty()
    first: StringProperty()
    second: StringProperty()


def active_row(rows: Any, index: int) -> Any:
    return rows[index] if 0 <= index < len(rows) else None


def _show_finding(lists: Any, context: Context) -> None:
    if row := active_row(lists.findings, lists.active_finding):
        show_objects(context, (row.first, row.second))


def _show_note(lists: Any, context: Context) -> None:
    if group := active_row(latest.notes, lists.active_note):
        show_objects(context, group.names)


def _refilter(_lists: Any, _context: Context) -> None:
    list_findings(latest.findings or [])


class Lists(PropertyGroup):
    findings: CollectionProperty(type=Row)
    active_finding: IntProperty(
        name="Finding", description="Click to select and frame", update=_show_finding
    )
    code: EnumProperty(
        name="Show",
        description="Which findings to list",
        items=[("ALL", "All", "List every finding")]
        + [
            (code.upper(), label, f"List only: {label.lower()}")
            for code, (label, _) in CODE_LABELS.items()
        ],
        update=_refilter,
    )
    search: StringProperty(
        name="Search",
        description="List only findings with this text",
        options={"TEXTEDIT_UPDATE"},
        update=_refilter,
    )
    notes: CollectionProperty(type=Row)
    active_note: IntProperty(
        name="Note", description="Click to select and frame", update=_show_note
    )


def lists() -> Lists:
    return getattr(window_manager(), GROUP)


def list_findings(findings: list[Finding]) -> None:
    """Overlaps first, the deepest at the top."""
    shown = lists()
    code, search = shown.code.lower(), shown.search.casefold()
    latest.findings, latest.tally = findings, tally(findings)
    fresh = {id(finding): finding for finding in findings}
    # While an object is dragged few findings change, so the order of the others is kept.
    ranked = [entry for entry in latest.ranked if fresh.pop(entry[3], None)]
    ranked += [
        (CODES.index(f.code), -f.details.get("depth", 0), f.message, key, f)
        for key, f in fresh.items()
    ]
    ranked.sort()
    latest.ranked, matching = ranked, [entry[4] for entry in ranked]
    if code != "all" or search:
        matching = [
            f for f in matching if code in ("all", f.code) and search in f.message.casefold()
        ]
    old, latest.listed, latest.matching = latest.listed, matching[:MAX_ROWS], len(matching)
    _update_rows(shown.findings, old, latest.listed)


def _update_rows(rows: Any, old: list[Finding], new: list[Finding]) -> None:
    before, after = ({id(f): index for index, f in enumerate(findings)} for findings in (old, new))
    if len(rows) != len(old) or before.keys().isdisjoint(after):
        rows.clear()
        before = {}
    for index in sorted((before[key] for key in before.keys() - after.keys()), reverse=True):
        rows.remove(index)
    for index in sorted(after[key] for key in after.keys() - before.keys()):
        _fill(rows.add(), new[index])
        rows.move(len(rows) - 1, index)


def _fill(row: Any, finding: Finding) -> None:
    details = finding.details
    amount = details.get("depth", details.get("width"))
    row.name, row.message = printable(", ".join(finding.objects)), printable(finding.message)
    row.icon = "DUPLICATE" if details.get("kind") == "duplicate" else CODE_LABELS[finding.code][1]
    row.amount = "" if amount is None else f"{amount:.3g}"
    row.first, row.second = finding.objects[0], finding.objects[-1]


def list_notes(groups: list[NoteGroup]) -> None:
    latest.notes, rows = groups, lists().notes
    rows.clear()
    for group in groups:
        row, names = rows.add(), group.names
        row.name, row.first = printable(", ".join(names[:10])), names[0]
        row.message = printable(group.message(most=5))
        row.amount = f"{len(names):,}" * (len(names) > 1)
        row.icon = "ERROR" if group.warning else "INFO"


def clear() -> None:
    latest.clear()
    lists().findings.clear()
    lists().notes.clear()


def redraw() -> None:
    for window in window_manager().windows:
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                area.tag_redraw()


CLASSES = (Row, Lists)
PROPERTIES = ((bpy.types.WindowManager, GROUP, PointerProperty(type=Lists)),)
