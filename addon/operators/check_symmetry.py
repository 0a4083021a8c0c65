"""Check Symmetry, and the fixes for what it finds."""

from typing import Any, NamedTuple

import bpy
from bpy.props import BoolProperty
from bpy.types import Context

from ...core.check.report import FileReport
from ...core.errors import SpiritLevelError
from ...core.formats.output_files import FileKind, check_output, write_text
from ...core.maths.tolerances import SYMMETRY_TOLERANCE
from ...core.progress import Steps, finish
from ...core.reports.plain import json_report
from ...core.scene.findings import Finding
from ...core.symmetry.asymmetry import (
    CODE,
    COLLISION,
    FACING,
    LIGHT,
    MARKER,
    MISSING,
    OFFSET,
    SHAPE,
)
from ...core.wording import counted
from ..check import results
from ..check.live import monitor
from ..notes import Outcome
from ..scene.accepted import without_accepted
from ..settings import choices
from ..symmetry.check.mending import mend
from ..symmetry.check.run import check_symmetry
from ..symmetry.stored.focus import collection_in_focus
from ..symmetry.stored.recipe import SHAPE_KEYS, Options, recipe_for, symmetry_in
from .base import FRESH, BaseOperator, UsesFile, in_object_mode, refuse
from .long_running import LongRunning
from .symmetry import ChoosesSymmetry, watch


def _check(options: Options) -> Steps[tuple[int, FileReport]]:
    """Lists the findings. Returns how many objects were looked at, and the report."""
    check = yield from check_symmetry(symmetry_in(options), options["tolerance"])
    monitor.drop_if_out_of_date()
    results.replace_findings((CODE,), check.findings, check.ghost)
    results.latest.symmetry_options = options
    findings = without_accepted(check.findings)
    return check.checked, FileReport(bpy.data.filepath, (), findings, check.warnings)


class CheckSymmetry(ChoosesSymmetry, UsesFile, LongRunning):
    """List the objects whose counterpart is missing, or differs as a player would notice"""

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


_VERBS = {
    OFFSET: ("Move", "Move {0} to the image of {1}, with its colliders"),
    SHAPE: (
        "Reshape",
        "Make {0} the image of {1}. It keeps its name and materials",
    ),
    FACING: ("Turn", "Make {0} face as the image of {1} does"),
    COLLISION: ("Mark", "Make {0} collide and show as {1} does"),
    LIGHT: ("Adjust", "Give {0} the power and cone of {1}. It keeps its color"),
    MARKER: ("Swap", "Let {0} change places with the marker that belongs opposite {1}"),
}


def fixes_for(finding: Finding) -> tuple[Fix | None, Fix | None]:
    """The usual one, and the other way round. Each names the object that it changes."""
    kind = finding.details.get("kind")
    first, second = (f'"{finding.objects[index]}"' for index in (0, -1))
    if kind not in (*_VERBS, MISSING) or why_unfixable(finding):
        return None, None
    if first != second:
        verb, text = _VERBS[kind]
        usual = Fix(f"{verb} {second}", text.format(second, first))
        return usual, Fix(f"{verb} {first}", text.format(first, second))
    if kind == OFFSET:
        return Fix(f"Center {first}", f"Move {first} to the middle, with its colliders"), None
    add = Fix(f"Add Image of {first}", f"Give {first} the counterpart that it lacks")
    delete = Fix(f"Delete {first}", f"Delete {first}, with its colliders")
    return add, delete if kind == MISSING else None


def why_unfixable(finding: Finding) -> str:
    name = finding.objects[-1]
    if finding.details.get("in_part"):
        return f'"{name}" stands for several objects of the other side, so mend it in Edit Mode'
    if finding.details.get("kind") == FACING and len(finding.objects) == 1:
        return f'in Edit Mode, use Mesh > Normals > Recalculate Outside on "{name}"'
    return ""


def _active_asymmetry() -> Finding | None:
    """Not one about copies that are out of date, which has no turns."""
    found = results.latest.active_findings
    return next((f for f in found if f.code == CODE and "turns" in f.details), None)


class FixAsymmetry(BaseOperator):
    """Make one side of the active finding follow the other"""

    bl_idname = "spirit_level.fix_asymmetry"
    bl_label = "Fix Asymmetry"
    bl_options = {"UNDO"}

    swap: BoolProperty(
        name="Swap",
        description="Change the object that the finding names first instead of the second, "
        "or delete one that has no counterpart",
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
        if listed and not fix:
            reason = why_unfixable(listed) or "this finding has only one fix"
            raise SpiritLevelError(f"nothing was changed: {reason}")
        # The scene may have changed since, and nothing is to be added or deleted on old news.
        check = finish(check_symmetry(symmetry_in(options), options["tolerance"]))
        finding = next((f for f in check.findings if listed and f.objects == listed.objects), None)
        if not (fix and finding and fixes_for(finding)[self.swap] == fix):
            finish(_check(options))
            raise SpiritLevelError("that finding was out of date, so the level was checked again")
        notes = mend(finding, self.swap, check, recipe_for(collection_in_focus(), options))
        watch.stop()
        with results.going_on(context):
            _, report = finish(_check(options))
        left = f"{len(report.findings):,} asymmetric left" if report.findings else "all symmetric"
        self.tell("", Outcome(1, notes), f"Done: {fix.label}; {left}")


CLASSES = (CheckSymmetry, FixAsymmetry)
