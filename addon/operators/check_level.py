"""Check Level, and the button that fixes one of its findings."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty
from bpy.types import Context

from ...core.check.report import FileReport
from ...core.check.request import Request
from ...core.check.settings_file import request_for
from ...core.collector import collector_paused
from ...core.errors import SpiritLevelError
from ...core.formats.output_files import FileKind, check_output, write_text
from ...core.progress import Steps, finish, portion
from ...core.reports.plain import json_report
from ...core.scene.changes import Fix, Unscale
from ...core.scene.findings import Finding, Severity
from ..access import current_scene
from ..check import results
from ..check.fixing import carry_out, object_of
from ..check.focus import chosen_fix
from ..check.level import SceneLevel
from ..check.live import monitor
from ..check.rows import message_of
from ..check.whole import verdict_of
from ..exchange.reading import reading_level, whole_scene
from ..mirror.repair import repair_in_steps
from ..notes import Note, Outcome
from ..symmetry.stored.sources import sources_in
from ..symmetry.stored.status import outdated_sources
from ..symmetry.update.symmetrize import update_all
from ..write.accepted import forget_deleted
from .base import FRESH, UsesFile, in_object_mode, refuse
from .long_running import LongRunning
from .symmetry import watch

_Checked = tuple[FileReport, SceneLevel]
_DONE = {"Delete": "Deleted", "Move": "Moved", "Lift": "Lifted", "Repair": "Repaired"}


def _checking() -> Steps[_Checked]:
    """As `check` would, if the file were saved now. It only looks."""
    path = bpy.data.filepath
    request = request_for(Path(path)) if path else Request()
    asked = request.reading
    with collector_paused():
        level = yield from portion(reading_level(asked), 0, 0.2)
        scene = yield from portion(whole_scene(level, asked.get("layers", ())), 0.2, 0.4)
        report = yield from portion(request.checking(scene, path), 0.4, 1)
    if request.source:
        report.choices = [*report.choices, f"it follows {request.source}"]
    return report, level


def _show(report: FileReport, level: SceneLevel) -> None:
    monitor.show_whole(report, level, check_and_list)


def check_and_list() -> SceneLevel:
    report, level = finish(_checking())
    _show(report, level)
    return level


class CheckLevel(UsesFile, LongRunning):
    """Find what players would notice: doubled objects, stuck spawns, flickering faces and more"""

    bl_idname = "spirit_level.check_level"
    bl_label = "Check Level"
    bl_options = {"UNDO"}  # This also closes the last edit's redo panel, with its mirror plane.
    default_name = "report.json"
    shows_findings = True

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        return "Check the level and save the report as JSON" if properties.browse else ""

    def steps(self, context: Context) -> Steps[None]:
        if self.filepath:
            check_output(self.path, FileKind.REPORT)
        forget_deleted(current_scene())
        report, level = yield from _checking()
        results.deactivate()
        _show(report, level)
        if self.filepath:
            write_text(self.path, json_report([report]), FileKind.REPORT)
        for warning in report.warnings:
            self.say("WARNING", warning)
        for part in report.unread:
            self.say("WARNING", f'"{part.name}" was not checked: {part.reason}')
        self.say("WARNING" if report.errors or report.error else "INFO", verdict_of(report))


def fix_of(finding: Finding, swap: bool) -> Fix | None:
    """Where Blender can repair what a file's own editor could not, that is a fix too."""
    if finding.fixes or finding.code not in ("mirrored", "sheared") or not finding.nodes:
        return chosen_fix(finding, swap)
    names = {node.name: node for node in finding.nodes[0].lineage() if not node.part}
    node = names.get(finding.details.get("culprit", ""), names[finding.nodes[0].name])
    return Fix(f'Repair "{node.name}"', (Unscale(node),))


class FixFinding(LongRunning):
    """Do what the button says, and check the level again"""

    bl_idname = "spirit_level.fix_finding"
    bl_label = "Fix Finding"
    bl_options = {"UNDO"}

    swap: BoolProperty(name="Swap", description="Take its other fix", options=FRESH)

    @classmethod
    def poll(cls, context: Context) -> bool:
        whole = results.latest.whole
        if not (whole and results.latest.listed) or whole.is_imported:
            return refuse(cls, "Press Check Level, and click a finding")
        return in_object_mode(cls)

    def steps(self, context: Context) -> Steps[None]:
        # A script that has chosen no row means the first.
        listed = (results.latest.active_findings or results.latest.listed[0])[0]
        offered = fix_of(listed, self.swap)
        if offered is None:
            raise SpiritLevelError(f"there is no one plain fix for this: {message_of(listed)}")
        # Nothing is to be moved or deleted on old news.
        before, level = yield from portion(_checking(), 0, 0.6)
        found = (f for f in before.findings if (f.code, f.labels) == (listed.code, listed.labels))
        fix = next((fix_of(finding, self.swap) for finding in found), None)
        if fix is None or fix.label != offered.label:
            _show(before, level)
            raise SpiritLevelError("that finding was out of date, so the level was checked again")
        outcome, stale = Outcome(len(fix.changes), []), _stale_sources()
        if stretched := [object_of(c.node) for c in fix.changes if isinstance(c, Unscale)]:
            outcome = yield from portion(repair_in_steps(stretched, False), 0.6, 0.9)
        carry_out(fix)
        notes = [*outcome.notes, *_carry_across(_stale_sources() - stale)]
        forget_deleted(current_scene())
        after, level = finish(_checking())
        with results.going_on(context):
            _show(after, level)
        verb, _, rest = fix.label.partition(" ")
        notes += _new_errors(before, after)
        is_left = any((f.code, f.labels) == (listed.code, listed.labels) for f in after.findings)
        done = "That did not mend all of it" if is_left else f"{_DONE.get(verb, verb)} {rest}"
        self.tell("", Outcome(outcome.changed, notes), f"{done}. {verdict_of(after)}")


def _stale_sources() -> set[str]:
    return {outdated.source.name for outdated in outdated_sources(current_scene())}


def _carry_across(names: set[str]) -> list[Note]:
    """Copies that were up to date stay so, since they had the same fault."""
    sources = [source for source in sources_in(current_scene().collection) if source.name in names]
    try:
        return finish(update_all(sources)).notes if sources else []
    except SpiritLevelError as error:  # The fix is made by now, and must get its undo step.
        return [Note(name, "could not update its copies", detail=str(error)) for name in names]
    finally:
        watch.stop()


def _new_errors(before: FileReport, after: FileReport) -> list[Note]:
    known: dict[tuple[str, str], list[frozenset[str]]] = {}
    for finding in before.errors:
        for label in finding.labels:
            known.setdefault((finding.code, label), []).append(finding.labels)
    return [
        Note(finding.objects[0], "has a new error", detail=message_of(finding))
        for finding in after.findings
        if finding.severity is Severity.ERROR
        and not any(
            finding.labels <= old for old in known.get((finding.code, min(finding.labels)), ())
        )
    ]


CLASSES = (CheckLevel, FixFinding)
