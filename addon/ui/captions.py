"""What is said under the list of findings, the most pressing first."""

from collections.abc import Iterator
from pathlib import Path

from ...core.reports.plain import tally_of_codes
from ...core.rules.registry import RULES
from ...core.scene.findings import Finding
from ...core.wording import counted, printable
from ..access import current_scene
from ..check.live import monitor
from ..check.results import MAX_ROWS, latest
from ..check.rows import Heading, label_of_code, message_of
from ..check.whole import Whole, verdict_of
from ..operators.check_symmetry import fixes_for, why_unfixable
from ..units import length_text
from .base import Line

_MOST_SHOWN = 8


def captions() -> list[Line]:
    return [(printable(text[:1].upper() + text[1:]), icon) for text, icon in _said()]


def _said() -> Iterator[Line]:
    if latest.findings is None:
        return
    if monitor.out_of_date:
        yield "Out of date: check again", "FILE_REFRESH"
    if latest.active_findings:
        yield from _of_active(latest.active_findings[0])
        return
    yield from _of_whole(latest.whole) if latest.whole else _of_others()
    if any(isinstance(line, Heading) and line.size > MAX_ROWS for line in latest.lines):
        yield f"Only the worst {MAX_ROWS} of each kind are listed", "INFO"


def _of_whole(whole: Whole) -> Iterator[Line]:
    report = whole.report
    if whole.is_imported:
        yield f'These are the findings of "{Path(report.path).name}".', "NONE"
    if report.errors:
        yield f"{verdict_of(report)}. Press Next, or click a row.", "NONE"
    else:
        yield verdict_of(report), "ERROR" if report.error else "CHECKMARK"
    unread = [f'"{part.name}" was not checked: {part.reason}' for part in report.unread]
    yield from _some([*unread, *report.warnings], "ERROR")
    layout = whole.level.layout
    yield f"Checked in {layout.label}", "INFO"
    for choice in report.choices:
        if choice != layout.choice:
            yield choice, "INFO"
    lacks: dict[str, list[str]] = {}
    for code, lack in report.not_checked.items():
        lacks.setdefault(lack, []).append(label_of_code(code))
    for lack, labels in lacks.items():
        yield f"Not checked, as {lack}: {', '.join(labels)}", "INFO"


def _of_others() -> Iterator[Line]:
    level = monitor.level
    if level and level.has_no_colliders:
        yield "No collider was found. Mark some under Settings, or check all objects.", "ERROR"
    elif level and level.error():
        yield level.error(), "ERROR"
    if latest.findings:
        yield f"{tally_of_codes(latest.ranking.counts)}. Press Next, or click a row.", "NONE"
    elif "asymmetric" in latest.checked:
        yield "The level is symmetric", "CHECKMARK"
    elif not level or "overlap" not in latest.checked:
        yield "All transforms are sound", "CHECKMARK"
    elif not level.error():
        yield f"{counted(level.tracker.size, 'collider')}, no findings", "CHECKMARK"
    if level and level.is_guessed and not level.has_no_colliders:
        yield f"Checked in {level.layout.label}", "INFO"
    yield from _some(level.warnings() if level else [], "INFO")


def _some(texts: list[str], icon: str) -> Iterator[Line]:
    for text in texts[:_MOST_SHOWN]:
        yield text, icon
    if len(texts) > _MOST_SHOWN:
        yield f"And {len(texts) - _MOST_SHOWN:,} more in the Info editor", icon


def _of_active(finding: Finding) -> Iterator[Line]:
    yield message_of(finding), "NONE"
    focus, rule = latest.focus, RULES.get(finding.code)
    if focus and focus.distance:
        yield f'Separate moves "{focus.mover}" by {length_text(focus.distance)}', "NONE"
    elif focus and focus.obstacle:
        yield f'"{focus.mover}" cannot move: {focus.obstacle}', "NONE"
    elif finding.code == "asymmetric" and not latest.whole and not any(fixes_for(finding)):
        yield why_unfixable(finding), "NONE"
    if rule and rule.why:
        yield f"{rule.why} {rule.remedy}".replace("`", ""), "INFO"
    for obj in map(current_scene().objects.get, dict.fromkeys(finding.objects[:2])):
        if obj and (obj.hide_select or not obj.visible_get()):
            yield f'"{obj.name}" is hidden or cannot be selected', "HIDE_ON"
