"""Run the benchmark, copy or save its results, and show a costly collider."""

from typing import Any

from bpy.props import StringProperty
from bpy.types import Context

from ...core.bench.summary import live_verdict, results_json, scene_verdict
from ...core.errors import SpiritLevelError
from ...core.formats.output_files import FileKind, check_output, write_text
from ...core.progress import Steps
from ...core.wording import counted
from ..access import current_layer, window_manager
from ..check.benchmarks import measure
from ..check.live import monitor
from ..check.results import latest
from ..scene.selection import show_objects
from ..settings import choices
from .base import FRESH, BaseOperator, UsesFile, in_object_mode, refuse
from .long_running import LongRunning


class Benchmark(UsesFile, LongRunning):
    """Time a check of this scene, and the maths behind it. Esc cancels"""

    bl_idname = "spirit_level.benchmark"
    bl_label = "Run Benchmark"

    invoke_count: choices.invoke_count(options=FRESH)
    cases: choices.cases(options={"SKIP_SAVE", "ENUM_FLAG"})
    panel_defaults = {"invoke_count": "invoke_count", "cases": "cases"}

    def steps(self, context: Context) -> Steps[None]:
        if not self.cases:
            raise SpiritLevelError("no case is chosen: choose some under Options")
        if self.filepath:
            check_output(self.path, FileKind.TIMINGS)
        current_layer().update()
        with monitor.looking_away():  # Evaluating a hidden object sets off the handlers.
            latest.benchmark = found = yield from measure(self.cases, self.invoke_count)
            current_layer().update()
        if self.filepath:
            write_text(self.path, results_json(found), FileKind.TIMINGS)
        if found.scene:
            self.say("INFO", f"{scene_verdict(found.scene)} {live_verdict(found.scene)[1]}")
        else:
            untimed = "; this scene has no colliders" * ("SCENE" in self.cases)
            self.say("INFO", f"timed {counted(len(found.timings), 'case')}{untimed}")


class ExportBenchmark(UsesFile, BaseOperator):
    """Copy the results as JSON"""

    bl_idname = "spirit_level.export_benchmark"
    bl_label = "Export Results"
    bl_options = {"INTERNAL"}
    default_name = "benchmark.json"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(latest.benchmark.timings) or refuse(cls, "Run the benchmark first")

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        return "Save the results as JSON" if properties.browse else ""

    def run(self, context: Context) -> None:
        if self.filepath:
            write_text(self.path, results_json(latest.benchmark), FileKind.TIMINGS)
        else:
            window_manager().clipboard = results_json(latest.benchmark)
        self.say("INFO", f"{'saved' if self.filepath else 'copied'} the results")


class ShowCostly(BaseOperator):
    """Select and frame this collider"""

    bl_idname = "spirit_level.show_costly"
    bl_label = "Select Costly Collider"
    bl_options = {"INTERNAL", "UNDO"}

    name: StringProperty(name="Name", description="The object's name", options=FRESH)

    @classmethod
    def poll(cls, context: Context) -> bool:
        return in_object_mode(cls)

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        return f'Select and frame "{properties.name}". A simpler Shape would make it cheaper'

    def run(self, context: Context) -> bool:
        obj = current_layer().objects.get(self.name)
        if obj is None or not obj.visible_get() or obj.hide_select:
            self.say("WARNING", f'"{self.name}" is hidden, locked or no longer there')
            return False
        show_objects(context, [self.name])
        return True


CLASSES = (Benchmark, ExportBenchmark, ShowCostly)
