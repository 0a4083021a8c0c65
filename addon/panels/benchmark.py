"""The Benchmark panel."""

from bpy.types import Context, UILayout

from ...core.bench.runner import Timing
from ...core.bench.summary import by_group, verdict, with_spread
from ..access import scene_settings
from ..results import latest
from .base import TabPanel, main_button, paragraph


class SPIRIT_LEVEL_PT_benchmark(TabPanel):
    bl_label = "Benchmark"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout, settings = self.form(), scene_settings()
        layout.column().prop(settings, "cases")
        layout.prop(settings, "invoke_count")
        if latest.benchmark_progress is None:
            row = main_button(layout, "spirit_level.benchmark", text="Run", icon="PLAY")
            row.operator("spirit_level.export_benchmark", text="", icon="COPYDOWN")
            row.operator("spirit_level.export_benchmark", text="", icon="EXPORT").browse = True
        else:
            layout.progress(
                factor=latest.benchmark_progress,
                text=f"{latest.benchmark_progress:.0%}, Esc cancels",
            )
        for name, group in by_group(latest.timings).items():
            header, body = layout.panel(
                f"spirit_level_{name.split(',')[0]}", default_closed=name == "Shape pairs"
            )
            header.label(text=name)
            if body:
                _draw_group(body, group)
                paragraph(body, context, verdict(group))


def _draw_group(layout: UILayout, group: list[Timing]) -> None:
    slowest = max(timing.seconds for timing in group)
    for timing in group:
        column = layout.column(align=True)
        row = column.row()
        row.label(text=timing.name, icon="ERROR" if timing.disagreements else "NONE")
        time = row.row()
        time.alignment = "RIGHT"
        time.label(text=with_spread(timing))
        bar = column.row()
        bar.scale_y = 0.75
        bar.progress(factor=timing.seconds / slowest, text=f"{timing.ratio:.1f}×")


CLASSES = (SPIRIT_LEVEL_PT_benchmark,)
