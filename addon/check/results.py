"""What the lists show. It lives on the window manager, so it is neither saved nor undone."""

from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from contextlib import contextmanager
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
from ...core.check.ranking import Group, Ranking
from ...core.maths.linalg import Vec3
from ...core.rules.registry import CODES, COLLIDER_CODES
from ...core.rules.transforms import TRANSFORM_CODES
from ...core.scene.findings import Finding, Severity
from ..access import collider_settings, current_scene, has_settings, scene_settings, window_manager
from ..notes import NoteGroup
from ..scene.accepted import without_accepted
from ..scene.selection import frame_points, select_only, show_objects
from ..settings.common import GROUP
from .focus import Focus, focus_on
from .framing import bring_into_sight
from .level import SceneLevel
from .rows import Heading, Line, NoteRow, fill_with_notes, label_of_code
from .whole import Whole

# Blender goes over a whole list to redraw it, so each rule's worst are listed. Counts cover all.
MAX_ROWS = 500

Ghosts = Callable[[Finding], list[Vec3]]
"""The lines of an outline where a finding's object ought to be."""


class Latest:
    """The one owner of the results, of which the rows are a view."""

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self.level: SceneLevel | None = None
        """Of Flag Overlaps or Live."""
        self.whole: Whole | None = None
        """Set while the list is Check Level's."""
        self.findings: list[Finding] | None = None
        self.checked: Collection[str] = COLLIDER_CODES
        """The codes that the last check looked for."""
        self.ghosts: Ghosts | None = None
        self.symmetry_options: Mapping[str, Any] = {}
        """Of the last Check Symmetry, for its fixes."""
        self.ranking = Ranking()
        self.listed: list[list[Finding]] = []
        """For each row under an open heading, the findings of its cause."""
        self.lines: list[Heading | int] = []
        """The list from top to bottom: headings, and indices of `listed`."""
        self.opened: dict[Group, bool] = {}
        """The headings that the user has clicked."""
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
        """Of the active finding, if that is about colliders or nodes."""
        finding = next(iter(self.active_findings), None)
        level = self.whole.level if self.whole else self.level
        if not (finding and level and (finding.pair or finding.nodes)):
            return None
        objects = map(current_scene().objects.get, finding.objects[:2] if finding.pair else ())
        key = id(finding), lists().swap, [obj and collider_settings(obj).fixed for obj in objects]
        if self._focus is None or self._focus[0] != key:
            scene = self.whole and self.whole.report.scene
            self._focus = key, focus_on(finding, level, lists().swap, scene and scene.tree)
        return self._focus[1]

    @property
    def ghost(self) -> list[Vec3]:
        """Of the active finding, if Check Symmetry found that."""
        finding = next(iter(self.active_findings), None)
        if not (finding and finding.code == "asymmetric" and self.ghosts and not self.whole):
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
    _follow(shown.active_finding)
    names = [name for found in latest.active_findings for name in found.objects]
    if finding and latest.ghost:
        frame_points(latest.ghost, select_only(context, finding.objects))
    elif finding and (focus := latest.focus):
        select_only(context, finding.objects if finding.pair else names)
        bring_into_sight(focus)
    elif finding:
        show_objects(context, names)
    redraw()


def _click_line(shown: "Lists", _context: Context) -> None:
    line = None if latest.following else active_row(latest.lines, shown.active_line)
    if isinstance(line, Heading):
        latest.opened[line.group] = not line.is_open
        _list(latest.findings or [])
    elif line is not None:
        shown.active_finding = line


def _show_note(shown: "Lists", context: Context) -> None:
    if group := active_row(latest.notes, shown.active_note):
        show_objects(context, group.names)


def _redraw(_shown: "Lists", _context: Context) -> None:
    redraw()


def _refilter(_shown: "Lists", _context: Context) -> None:
    if latest.findings is not None:
        _list(latest.findings)


class Lists(PropertyGroup):
    lines: CollectionProperty(type=Line)
    active_line: IntProperty(
        name="Finding",
        description="Click a finding to see it, or a heading to fold it",
        default=-1,
        update=_click_line,
    )
    active_finding: IntProperty(default=-1, update=_show_finding)
    swap: BoolProperty(name="Swap", description="Fix it the other way round", update=_redraw)
    code: EnumProperty(
        name="Show",
        description="Which findings to list",
        items=[("ALL", "All", "List every finding")]
        + [(code.upper(), label_of_code(code), "List only these") for code in CODES],
        update=_refilter,
    )
    search: StringProperty(
        name="Search",
        description="List only findings with this text",
        options={"TEXTEDIT_UPDATE"},
        update=_refilter,
    )
    notes: CollectionProperty(type=NoteRow)
    active_note: IntProperty(
        name="Note", description="Click to select and frame", update=_show_note
    )


def lists() -> Lists:
    return getattr(window_manager(), GROUP)


def list_whole(whole: Whole) -> None:
    latest.whole, latest.checked = whole, CODES
    _list(whole.report.findings)


def drop_whole() -> None:
    """Before another check takes the list."""
    if latest.whole:
        latest.whole, latest.checked = None, ()
        _list([])
        latest.findings = None


def list_findings(findings: list[Finding]) -> None:
    """Of a check of the colliders. Live makes one at every change, which spares the others."""
    if has_settings(current_scene()) and scene_settings().live:
        replace_findings((*COLLIDER_CODES, *TRANSFORM_CODES), findings, are_sifted=True)
    else:
        latest.checked = COLLIDER_CODES
        _list(findings)


def replace_findings(
    codes: Collection[str],
    findings: list[Finding],
    ghosts: Ghosts | None = None,
    are_sifted: bool = False,
) -> None:
    """Of a check that looks only for these codes. What is accepted is left out."""
    drop_whole()
    latest.checked, latest.ghosts = codes, ghosts or latest.ghosts
    findings = findings if are_sifted else without_accepted(findings)
    # Live comes this way at every move, mostly with no other check's findings to look for.
    if any(code not in codes for code in +latest.ranking.counts):
        findings = [old for old in latest.findings or () if old.code not in codes] + findings
    _list(findings)


def sift() -> None:
    """Drops from the list what has just been accepted."""
    _list(without_accepted(latest.findings or []))


def _list(findings: list[Finding]) -> None:
    """The active row stays active."""
    shown = lists()
    if latest.ranking.filter != (wanted := (shown.code.lower(), shown.search)):
        latest.ranking = Ranking(*wanted)
    ranking, is_filtered = latest.ranking, wanted != ("all", "")
    ranking.update(findings)
    latest.findings, latest.listed, latest.lines = findings, [], []
    rank, active = ranking.index(latest.active), -1
    for group, ranks in ranking.groups():
        is_open = latest.opened.get(group, is_filtered or group.severity is Severity.ERROR)
        latest.lines.append(Heading(group, len(ranks), is_open))
        ranks, start = ranks[: MAX_ROWS if is_open else 0], len(latest.listed)
        active = start + ranks.index(rank) if rank in ranks else active
        latest.listed += ranking.rows[ranks.start : ranks.stop]
        latest.lines += range(start, len(latest.listed))
    while len(shown.lines) > len(latest.lines):
        shown.lines.remove(len(shown.lines) - 1)
    for _ in range(len(latest.lines) - len(shown.lines)):
        shown.lines.add()
    _follow(active)


def _follow(index: int) -> None:
    """Moves the highlight with its row, leaving the selection and the view alone."""
    shown = lists()
    line = latest.lines.index(index) if 0 <= index < len(latest.listed) else -1
    latest.following = True
    try:
        if (shown.active_finding, shown.active_line) != (index, line):
            shown.active_finding, shown.active_line = index, line
    finally:
        latest.following = False


def deactivate() -> None:
    latest.active = None
    _follow(-1)


def activate(index: int) -> None:
    """Also selects and frames it. Past either end, the list wraps round."""
    if not latest.listed:
        headings = (line for line in latest.lines if isinstance(line, Heading))
        latest.opened |= {heading.group: True for heading in headings}
        _list(latest.findings or [])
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


def list_notes(groups: list[NoteGroup]) -> None:
    latest.notes, rows = groups, lists().notes
    rows.clear()
    for group in groups:
        fill_with_notes(rows.add(), group)


def clear() -> None:
    latest.clear()
    lists().lines.clear()
    lists().notes.clear()
    deactivate()


def redraw() -> None:
    for window in window_manager().windows:
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                area.tag_redraw()


CLASSES = (Line, NoteRow, Lists)
PROPERTIES = ((bpy.types.WindowManager, GROUP, PointerProperty(type=Lists)),)
