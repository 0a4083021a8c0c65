"""Check and repair transforms."""

from bpy.types import Context

from ...core.progress import Steps
from ...core.reports.plain import tally
from ...core.rules.transforms import TRANSFORM_CODES
from ...core.scene.findings import Finding
from ..access import current_layer, current_scene
from ..check import results
from ..check.live import monitor
from ..mirror.repair import repair_in_steps
from ..scene.audit import audit_by_object
from ..scene.matrices import SceneMatrices
from ..scene.selection import select_only
from ..settings import choices
from .base import FRESH, BaseOperator, EditsSelection
from .long_running import LongRunning


def _list_audit() -> list[Finding]:
    """Replaces the transform findings in the list, and leaves the others."""
    current_layer().update()
    audited = audit_by_object(current_scene().objects, SceneMatrices.of_scene(current_scene()))
    findings = [finding for found in audited.values() for finding in found]
    results.replace_findings(TRANSFORM_CODES, findings)
    if monitor.level is None:
        current_layer().update()
        monitor.out_of_date = False
    return findings


class AuditTransforms(BaseOperator):
    """Find and select objects that are mirrored, sheared or scaled to zero"""

    bl_idname = "spirit_level.audit_transforms"
    bl_label = "Check Transforms"
    bl_options = {"UNDO"}
    shows_findings = True

    def run(self, context: Context) -> None:
        monitor.drop_if_out_of_date()
        findings = _list_audit()
        if findings:
            select_only(context, (finding.objects[0] for finding in findings))
        self.say("WARNING" if findings else "INFO", tally(findings) or "all transforms are sound")


class RepairTransforms(LongRunning, EditsSelection):
    """Remove mirroring and shear from the selected objects, while nothing moves on screen"""

    bl_idname = "spirit_level.repair_transforms"
    bl_label = "Repair Transforms"

    keep_modifiers: choices.keep_modifiers(options=FRESH)
    panel_defaults = {"keep_modifiers": "keep_modifiers"}

    def steps(self, context: Context) -> Steps[None]:
        outcome = yield from repair_in_steps(context.selected_objects, self.keep_modifiers)
        if results.latest.whole:
            with results.going_on(context):
                monitor.check()
        elif any(finding.code in TRANSFORM_CODES for finding in results.latest.active_findings):
            with results.going_on(context):
                _list_audit()
        elif results.latest.findings is not None:
            _list_audit()
        self.tell("Repaired", outcome)


CLASSES = (AuditTransforms, RepairTransforms)
