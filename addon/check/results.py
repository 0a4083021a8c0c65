"""What the lists show. It lives on the window manager, so it is neither saved nor undone."""

from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Context, PropertyGroup

from ...core.bench.summary import Results
from ...core.check.causes import cause_of
from ...core.check.findings import Finding
from ...core.check.ranking import Ranking
from ...core.maths.linalg import Vec3
from ...core.rules.registry import COLLIDER_CODES
from ...core.rules.transforms import TRANSFORM_CODES
from ..access import collider_settings, current_scene, has_settings, scene_settings, window_manager
from ..notes import NoteGroup
from ..scene.selection import frame_box, frame_points, select_only, show_objects
from ..settings.common import GROUP
from .focus import Focus, focus_on, region_of
from .level import SceneLevel
from .rows import CODE_LABELS, Row, fill_with_findings, fill_with_notes

# A list is redrawn whole, so it holds only the worst. Counts and reports cover all.
MAX_ROWS = 500

Ghosts = Callable[[Finding], list[Vec3]]
"""The lines of an outline where a finding's object ought to be."""


class Latest:
    """The one owner of the results, of which the rows are a view."""

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self.level: SceneLevel | None = None
        self.findings: list[Finding] | None = None
        self.checked: Collection[str] = COLLIDER_CODES
        """The codes that the last check looked for."""
        self.ghosts: Ghosts | None = None
        self.symmetry_options: Mapping[str, Any] = {}
        """Of the last Check Symmetry, for its fixes."""
        self.choice = ""
        """What the button chose for a scene that had no settings."""
        self.ranking = Ranking()
        self.listed: list[list[Finding]] = []
        """For each row that is shown, the findings of its cause."""
        self.active: Hashable = None
        """The cause of the row that the user chose, which outlives a new check."""
        self.following = False
        self.notes: list[NoteGroup] = []
        self.benchmark = Results()
        self._focus: tuple[object, Focus] | None = None
        self._ghost: tuple[Finding, list[Vec3]] | None = None

    @property
    def active_findings(self) -> list[Finding]:
        return active_row(self.listed, lists().active_finding) or []

    @property
    def focus(self) -> Focus | None:
        """Of the active finding, if that is about two colliders."""
        finding = next(iter(self.active_findings), None)
        if not (finding and finding.pair and self.level):
            return None
        objects = map(current_scene().objects.get, finding.objects)
        key = finding, lists().swap, [obj and collider_settings(obj).fixed for obj in objects]
        if self._focus is None or self._focus[0] != key:
            self._focus = key, focus_on(finding, self.level, lists().swap)
        return self._focus[1]

    @property
    def ghost(self) -> list[Vec3]:
        """Of the active finding, if that is about symmetry."""
        finding = next(iter(self.active_findings), None)
        if not (finding and finding.code == "asymmetric" and self.ghosts):
            return []
        if self._ghost is None or self._ghost[0] is not finding:
            self._ghost = finding, self.ghosts(finding)
        return self._ghost[1]


latest = Latest()


def active_row(rows: Any, index: int) -> Any:
    return rows[index] if 0 <= index < len(rows) else None


def _show_finding(shown: "Lists", context: Context) -> None:
    if latest.following:
        return
    finding = next(iter(latest.active_findings), None)
    latest.active, shown.swap = finding and cause_of(finding), False
    if finding and finding.pair and latest.level:
        select_only(context, finding.objects)
        frame_box(region_of(finding, latest.level))
    elif finding and latest.ghost:
        frame_points(latest.ghost, select_only(context, finding.objects))
    elif finding:
        show_objects(context, [name for f in latest.active_findings for name in f.objects])
    redraw()


def _show_note(shown: "Lists", context: Context) -> None:
    if group := active_row(latest.notes, shown.active_note):
        show_objects(context, group.names)


def _redraw(_shown: "Lists", _context: Context) -> None:
    redraw()


def _refilter(_shown: "Lists", _context: Context) -> None:
    if latest.findings is not None:
        _list(latest.findings)


class Lists(PropertyGroup):
    page: EnumProperty(
        name="List",
        description="What the list shows",
        items=(
            ("FINDINGS", "Findings", "What the last check found"),
            ("NOTES", "Notes", "What the last edit has to tell, object by object"),
        ),
    )
    findings: CollectionProperty(type=Row)
    active_finding: IntProperty(
        name="Finding", description="Click to select and frame", default=-1, update=_show_finding
    )
    swap: BoolProperty(name="Swap", description="Let Separate move the other one", update=_redraw)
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
    """Of a check of the colliders. Live makes one at every change, which spares the others."""
    if has_settings(current_scene()) and scene_settings().live:
        replace_findings((*COLLIDER_CODES, *TRANSFORM_CODES), findings)
    else:
        latest.checked = COLLIDER_CODES
        _list(findings)


def replace_findings(
    codes: Collection[str], findings: list[Finding], ghosts: Ghosts | None = None
) -> None:
    """Of a check that looks only for these codes."""
    latest.checked, latest.ghosts = codes, ghosts or latest.ghosts
    # Live comes this way at every move, mostly with no other check's findings to look for.
    if any(code not in codes for code in +latest.ranking.counts):
        findings = [old for old in latest.findings or () if old.code not in codes] + findings
    _list(findings)


def _list(findings: list[Finding]) -> None:
    """The active row stays active."""
    shown = lists()
    if latest.ranking.filter != (wanted := (shown.code.lower(), shown.search)):
        latest.ranking = Ranking(*wanted)
    latest.ranking.update(findings)
    latest.findings = findings
    old, latest.listed = latest.listed, latest.ranking.rows[:MAX_ROWS]
    _update_rows(shown.findings, old, latest.listed)
    index = latest.ranking.index(latest.active)
    _follow(index if index < MAX_ROWS else -1)


def _follow(index: int) -> None:
    """Moves the highlight with its row, leaving the selection and the view alone."""
    latest.following = True
    try:
        if lists().active_finding != index:
            lists().active_finding = index
    finally:
        latest.following = False


def deactivate() -> None:
    latest.active = None
    _follow(-1)


def activate(index: int) -> None:
    """Also selects and frames it. Past either end, the list wraps round."""
    if latest.listed:
        lists().active_finding = index % len(latest.listed)
    else:
        deactivate()


@contextmanager
def going_on(context: Context) -> Iterator[None]:
    """Around the check after a fix. The active row stays, or the one in its place is shown."""
    index = lists().active_finding
    yield
    if index >= 0 and latest.listed:
        kept = lists().active_finding
        activate(kept if kept >= 0 else min(index, len(latest.listed) - 1))
    elif index >= 0:
        select_only(context, ())


def _update_rows(rows: Any, old: list[list[Finding]], new: list[list[Finding]]) -> None:
    before, after = (dict(zip(map(id, listed), count())) for listed in (old, new))
    if len(rows) != len(old) or before.keys().isdisjoint(after):
        rows.clear()
        before = {}
    for index in sorted((before[key] for key in before.keys() - after.keys()), reverse=True):
        rows.remove(index)
    for index in sorted(after[key] for key in after.keys() - before.keys()):
        fill_with_findings(rows.add(), new[index])
        rows.move(len(rows) - 1, index)


def list_notes(groups: list[NoteGroup]) -> None:
    latest.notes, rows = groups, lists().notes
    rows.clear()
    for group in groups:
        fill_with_notes(rows.add(), group)
    # Whoever is working through findings keeps them, and sees the count of notes above them.
    lists().page = "NOTES" if groups and not latest.active_findings else "FINDINGS"


def clear() -> None:
    latest.clear()
    lists().findings.clear()
    lists().notes.clear()
    lists().page = "FINDINGS"
    deactivate()


def redraw() -> None:
    for window in window_manager().windows:
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                area.tag_redraw()


CLASSES = (Row, Lists)
PROPERTIES = ((bpy.types.WindowManager, GROUP, PointerProperty(type=Lists)),)
