"""Check Symmetry, and the fixes for what it finds."""

from typing import Any, NamedTuple

import bpy
from bpy.props import BoolProperty
from bpy.types import Context

from ...core.check.findings import Finding
from ...core.check.report import FileReport
from ...core.errors import SpiritLevelError
from ...core.formats.output_files import FileKind, check_output, write_text
from ...core.maths.linalg import chain, inverse
from ...core.maths.tolerances import SYMMETRY_TOLERANCE
from ...core.progress import Steps, finish
from ...core.reports.plain import counted, json_report
from ...core.symmetry.asymmetries import MISSING, OFFSET
from ..access import current_scene
from ..check import results
from ..check.live import monitor
from ..notes import Outcome
from ..settings import choices
from ..symmetry.check import fixes
from ..symmetry.check.run import SymmetryCheck, check_symmetry
from ..symmetry.stored.focus import collection_in_focus
from ..symmetry.stored.recipe import SHAPE_KEYS, Options, recipe_for, symmetry_in
from ..symmetry.stored.sources import sources_in
from ..symmetry.update.symmetrize import restore
from .base import FRESH, BaseOperator, UsesFile, in_object_mode, refuse
from .long_running import LongRunning
from .symmetry import ChoosesSymmetry, watch


def _check(options: Options) -> Steps[tuple[int, FileReport]]:
    """Lists the findings. Returns how many objects were looked at, and the report."""
    check = yield from check_symmetry(symmetry_in(options), options["tolerance"])
    monitor.drop_if_out_of_date()
    results.replace_findings(("asymmetric",), check.findings, check.ghost)
    results.latest.symmetry_options = options
    return check.checked, FileReport(bpy.data.filepath, (), check.findings, check.warnings)


class CheckSymmetry(ChoosesSymmetry, UsesFile, LongRunning):
    """List the objects whose counterpart is missing, off or shaped differently"""

    bl_idname = "spirit_level.check_symmetry"
    bl_label = "Check Symmetry"
    default_name = "symmetry.json"
    shows_findings = True

    tolerance: choices.tolerance(
        description="Objects that are off by no more than this count as symmetric",
        default=SYMMETRY_TOLERANCE,
        options=FRESH,
    )

    def steps(self, context: Context) -> Steps[None]:
        if self.filepath:
            check_output(self.path, FileKind.REPORT)
        options = self.completed(collection_in_focus(), (*SHAPE_KEYS, "tolerance"))
        results.deactivate()
        count, report = yield from _check(options)
        if self.filepath:
            write_text(self.path, json_report([report]), FileKind.REPORT)
        for warning in report.warnings:
            self.say("WARNING", warning)
        verdict = f"{len(report.findings):,} asymmetric" if report.findings else "all symmetric"
        self.say("WARNING" if report.findings else "INFO", f"{counted(count, 'object')}, {verdict}")


class Fix(NamedTuple):
    label: str
    description: str


def fixes_for(finding: Finding) -> tuple[Fix, Fix | None]:
    """The usual one, and the other way round."""
    first, second = finding.objects[0], finding.objects[-1]
    if first != second:
        return (
            Fix("Fix Second", f'Make "{second}" the image of "{first}"'),
            Fix("Fix First", f'Make "{first}" the image of "{second}"'),
        )
    if finding.details["kind"] == OFFSET:
        return Fix("Center", f'Move "{first}" to the middle'), None
    delete = Fix("Delete", f'Delete "{first}"') if finding.details["kind"] == MISSING else None
    return Fix("Add Image", f'Give "{first}" the counterpart that it lacks'), delete


def _active_asymmetry() -> Finding | None:
    return next((f for f in results.latest.active_findings if f.code == "asymmetric"), None)


class FixAsymmetry(BaseOperator):
    """Make one side of the active finding follow the other"""

    bl_idname = "spirit_level.fix_asymmetry"
    bl_label = "Fix Asymmetry"
    bl_options = {"UNDO"}

    swap: BoolProperty(
        name="Swap",
        description="Let the first object follow the second, or delete one with no counterpart",
        options=FRESH,
    )

    @classmethod
    def poll(cls, context: Context) -> bool:
        chosen = _active_asymmetry() or refuse(cls, "Click a finding of Check Symmetry first")
        return bool(chosen) and in_object_mode(cls)

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        finding = _active_asymmetry()
        fix = finding and fixes_for(finding)[properties.swap]
        return fix.description if fix else ""

    def run(self, context: Context) -> None:
        listed, options = _active_asymmetry(), results.latest.symmetry_options
        fix = listed and fixes_for(listed)[self.swap]
        # The scene may have changed since, and nothing is to be added or deleted on old news.
        check = finish(check_symmetry(symmetry_in(options), options["tolerance"]))
        finding = next((f for f in check.findings if listed and f.objects == listed.objects), None)
        if not (fix and finding and fixes_for(finding)[self.swap] == fix):
            finish(_check(options))
            raise SpiritLevelError("that finding was out of date, so the level was checked again")
        outcome = self._mend(finding, check, options)
        watch.stop()
        with results.going_on(context):
            _, report = finish(_check(options))
        self.tell("", outcome, f"Fixed, and {len(report.findings):,} asymmetric left")

    def _mend(self, finding: Finding, check: SymmetryCheck, options: Options) -> Outcome:
        recipe, turns = recipe_for(collection_in_focus(), options), finding.details["turns"]
        objects, symmetry, notes = current_scene().objects, recipe.symmetry, []
        first, second = objects[finding.objects[0]], objects[finding.objects[-1]]
        sources, matrix = sources_in(current_scene().collection), symmetry.transforms[turns[0]]
        if first == second and self.swap:
            fixes.delete(first)
        elif first == second and finding.details["kind"] == OFFSET:
            fixes.center(first, symmetry, turns[0], check.tolerance)
        elif first == second:
            if not restore(sources, symmetry, first, None):
                notes = fixes.add_counterparts(first, turns, recipe)
        elif not self.swap:
            if not restore(sources, symmetry, first, second):
                fixes.follow({second: matrix}, first, recipe, check.tolerance)
        else:
            peers = check.peers[finding.objects].items()
            followers = {
                objects[n]: chain(symmetry.transforms[t], inverse(matrix)) for n, t in peers
            }
            if len(followers) > 1 or not restore(sources, symmetry, second, first):
                fixes.follow(followers, second, recipe, check.tolerance)
        return Outcome(1, notes)


CLASSES = (CheckSymmetry, FixAsymmetry)
