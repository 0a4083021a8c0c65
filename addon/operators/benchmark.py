"""Run the benchmark, and copy or save its results."""

from collections.abc import Iterator
from time import perf_counter
from typing import Any, cast

import bpy
from bpy.types import Context, Event, Window

from ...core.bench.runner import run_cases
from ...core.bench.summary import timings_json
from ...core.errors import SpiritLevelError
from ...core.output_files import FileKind, check_output, write_text
from ...core.reports.plain import counted
from .. import choices, results
from ..access import window_manager
from ..benchmarks import all_cases
from ..results import latest
from .base import FRESH, BaseOperator, UsesFile, refuse

# Seconds of work between two chances for Blender to handle events and redraw.
_TURN = 0.05


class Benchmark(UsesFile, BaseOperator):
    """Time the chosen cases. Blender stays usable meanwhile, and Esc cancels"""

    bl_idname = "spirit_level.benchmark"
    bl_label = "Run Benchmark"

    invoke_count: choices.invoke_count(options=FRESH)
    cases: choices.cases(options={"SKIP_SAVE", "ENUM_FLAG"})
    panel_defaults = {"invoke_count": "invoke_count", "cases": "cases"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return latest.benchmark_progress is None or refuse(cls, "It is running; Esc cancels")

    def run(self, context: Context) -> None:
        for _ in self._start():
            pass
        self._finish()

    def invoke(self, context: Context, event: Event) -> set[Any]:
        self.take_defaults(context)
        if bpy.app.background or not self.cases:
            return self.execute(context)
        self._steps, latest.benchmark_progress = self._start(), 0.0
        window = cast(Window, context.window)
        self._timer = window_manager().event_timer_add(0.01, window=window)
        window_manager().modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[Any]:
        if event.type == "ESC":
            self.cancel(context)
            self.say("INFO", f"cancelled after {counted(len(latest.timings), 'case')}")
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"PASS_THROUGH"}
        deadline, running = perf_counter() + _TURN, False
        try:
            for latest.benchmark_progress in self._steps:
                if running := perf_counter() > deadline:
                    results.redraw()
                    return {"PASS_THROUGH"}
        finally:
            if not running:
                self.cancel(context)
        self._finish()
        return {"FINISHED"}

    def cancel(self, context: Context) -> None:
        window_manager().event_timer_remove(self._timer)
        latest.benchmark_progress = None
        results.redraw()

    def _start(self) -> Iterator[float]:
        if not self.cases:
            raise SpiritLevelError("no case is chosen")
        if self.filepath:
            check_output(self.path, FileKind.TIMINGS)
        latest.timings = []
        return run_cases(all_cases(self.cases), self.invoke_count, latest.timings)

    def _finish(self) -> None:
        if self.filepath:
            write_text(self.path, timings_json(latest.timings), FileKind.TIMINGS)
        untimed = "SCENE" in self.cases and not any(t.name == "reading" for t in latest.timings)
        self.say(
            "INFO",
            f"timed {counted(len(latest.timings), 'case')}"
            + "; this scene has no colliders" * untimed,
        )


class ExportBenchmark(UsesFile, BaseOperator):
    """Copy the results as JSON"""

    bl_idname = "spirit_level.export_benchmark"
    bl_label = "Export Results"
    bl_options = {"INTERNAL"}
    default_name = "benchmark.json"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(latest.timings) or refuse(cls, "Run the benchmark first")

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        return "Save the results as JSON" if properties.browse else ""

    def run(self, context: Context) -> None:
        if self.filepath:
            write_text(self.path, timings_json(latest.timings), FileKind.TIMINGS)
        else:
            window_manager().clipboard = timings_json(latest.timings)
        self.say("INFO", f"{'saved' if self.filepath else 'copied'} the results")


CLASSES = (Benchmark, ExportBenchmark)
