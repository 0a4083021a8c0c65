"""What is said under the list of findings, the most pressing first."""

from collections.abc import Iterator

from ...core.check.findings import Finding
from ...core.reports.plain import counted, printable, tally_of_codes
from ..access import current_scene
from ..check.live import monitor
from ..check.results import active_row, latest, lists
from ..units import length_text
from .base import Line

_WARNINGS_SHOWN = 8


def captions() -> list[Line]:
    said = _of_notes() if lists().page == "NOTES" else _of_findings()
    return [(printable(text[:1].upper() + text[1:]), icon) for text, icon in said]


def _of_notes() -> Iterator[Line]:
    notes = lists().notes
    if notes:
        yield (active_row(notes, lists().active_note) or notes[0]).message, "NONE"
    else:
        yield "Whatever an edit could not do, or did another way, is listed here.", "NONE"


def _of_findings() -> Iterator[Line]:
    level = monitor.level
    if latest.findings is None:
        yield "Press Flag Overlaps, or Check under Transforms or Symmetry.", "NONE"
        return
    if monitor.out_of_date:
        yield "Out of date: check again", "FILE_REFRESH"
    if level and level.has_no_colliders:
        yield "No collider was found. Check these objects instead, or mark some.", "ERROR"
    elif level and level.error():
        yield level.error(), "ERROR"
    if latest.active_findings:
        yield from ((text, "NONE") for text in _of_active(latest.active_findings[0]))
        return
    yield from _verdict()
    if latest.choice:
        yield latest.choice, "INFO"
    warnings = level.warnings() if level else []
    yield from ((warning, "INFO") for warning in warnings[:_WARNINGS_SHOWN])
    if len(warnings) > _WARNINGS_SHOWN:
        yield f"And {len(warnings) - _WARNINGS_SHOWN:,} more in the Info editor", "INFO"


def _verdict() -> Iterator[Line]:
    level = monitor.level
    if latest.findings:
        yield f"{tally_of_codes(latest.ranking.counts)}. Press Next, or click a row.", "NONE"
        if (matching := len(latest.ranking.rows)) > len(latest.listed):
            yield f"These are the first {len(latest.listed)} rows of {matching:,}.", "NONE"
    elif "asymmetric" in latest.checked:
        yield "The level is symmetric", "CHECKMARK"
    elif not level or "overlap" not in latest.checked:
        yield "All transforms are sound", "CHECKMARK"
    elif not level.error():
        yield f"{counted(level.tracker.size, 'collider')}, no findings", "CHECKMARK"


def _of_active(finding: Finding) -> Iterator[str]:
    yield finding.message
    focus = latest.focus
    if focus and focus.distance:
        yield f'Separate moves "{focus.mover}" by {length_text(focus.distance)}'
    elif focus and focus.obstacle:
        yield f'"{focus.mover}" cannot move: {focus.obstacle}'
    for obj in map(current_scene().objects.get, dict.fromkeys(finding.objects)):
        if obj and (obj.hide_select or not obj.visible_get()):
            yield f'"{obj.name}" is hidden or cannot be selected'
