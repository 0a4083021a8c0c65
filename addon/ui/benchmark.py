"""The Benchmark panel: this scene first, then the maths. Every bar is a time."""

from collections.abc import Sequence
from typing import Any, ClassVar

from bpy.types import Context, UILayout

from ...core.bench.cases import BROAD_PHASE, DECOMPOSE, PAIRS, REFLECT, TRIANGLE
from ...core.bench.runner import Timing
from ...core.bench.scene import ObjectCost
from ...core.bench.summary import (
    PHASES,
    SCENE,
    duration,
    end_of_scale,
    live_verdict,
    scene_verdict,
    verdict,
)
from ...core.wording import counted, printable
from ..access import scene_settings
from ..check.results import latest
from .base import ICON_PIXELS, FoldedPanel, TabPanel, fitted, main_button, paragraph, pixels_across

_PARENT = "SPIRIT_LEVEL_PT_benchmark"
_NAME_SHARE = 0.68


class SPIRIT_LEVEL_PT_benchmark(FoldedPanel):
    bl_label = "Benchmark"

    def draw(self, context: Context) -> None:
        row = main_button(self.layout, "spirit_level.benchmark", icon="PLAY")
        row.operator("spirit_level.export_benchmark", text="", icon="COPYDOWN")
        row.operator("spirit_level.export_benchmark", text="", icon="EXPORT").browse = True


class SPIRIT_LEVEL_PT_benchmark_options(FoldedPanel):
    bl_label = "Options"
    bl_parent_id = _PARENT

    def draw(self, context: Context) -> None:
        self.layout.prop(scene_settings(), "invoke_count")
        self.layout.column().prop(scene_settings(), "cases")


class SPIRIT_LEVEL_PT_benchmark_scene(TabPanel):
    bl_label = "This Scene"
    bl_parent_id = _PARENT

    @classmethod
    def poll(cls, context: Context) -> bool:
        return latest.benchmark.scene is not None

    def draw(self, context: Context) -> None:
        layout, scene = self.layout, latest.benchmark.scene
        if scene is None:
            return
        paragraph(layout, scene_verdict(scene))
        _draw_bars(layout, [(PHASES[t.name], t.seconds) for t in latest.benchmark.group(SCENE)])
        keeps_up, words = live_verdict(scene)
        paragraph(layout, words, "CHECKMARK" if keeps_up else "ERROR")
        _draw_costliest(layout, scene.costliest)


class _MathsPanel(FoldedPanel):
    bl_parent_id = _PARENT
    groups: ClassVar[tuple[str, ...]]

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(latest.benchmark.group(cls.groups[0]))

    def draw(self, context: Context) -> None:
        for group in filter(None, map(latest.benchmark.group, self.groups)):
            caption, bars = self.bars(group)
            self.layout.label(text=caption)
            _draw_bars(self.layout, bars)
            paragraph(self.layout, verdict(group))

    def bars(self, group: list[Timing]) -> tuple[str, list[tuple[str, float]]]:
        """With a caption that says what was timed."""
        calls = group[0].calls
        what = f"{group[0].group}, " * (len(self.groups) > 1) or "Time for "
        return what + counted(calls, "call"), [(t.name, t.seconds * calls) for t in group]


class SPIRIT_LEVEL_PT_benchmark_triangle(_MathsPanel):
    bl_label = "Point in Triangle"
    bl_options = set()
    groups = (TRIANGLE,)


class SPIRIT_LEVEL_PT_benchmark_pairs(_MathsPanel):
    bl_label = "Shape Pairs"
    groups = (PAIRS,)

    def bars(self, group: list[Timing]) -> tuple[str, list[tuple[str, float]]]:
        return super().bars(sorted(group, key=lambda timing: timing.seconds, reverse=True))


class SPIRIT_LEVEL_PT_benchmark_matrices(_MathsPanel):
    bl_label = "Matrices"
    groups = (DECOMPOSE, REFLECT)


class SPIRIT_LEVEL_PT_benchmark_broad_phase(_MathsPanel):
    bl_label = "Broad Phase"
    groups = (BROAD_PHASE,)

    def bars(self, group: list[Timing]) -> tuple[str, list[tuple[str, float]]]:
        return group[0].group, [(timing.name, timing.seconds) for timing in group]


def _draw_bars(layout: UILayout, bars: Sequence[tuple[str, float]]) -> None:
    """Under a scale that runs from zero to a round time."""
    end = end_of_scale(max(seconds for _, seconds in bars))
    column = layout.column(align=True)
    scale = column.row()
    scale.scale_y, scale.active = 0.8, False
    for text, alignment in (("0", "LEFT"), ("slower →", "CENTER"), (duration(end), "RIGHT")):
        mark: Any = scale.row()
        mark.alignment = alignment
        mark.label(text=text)
    for name, seconds in bars:
        column.progress(factor=seconds / end, text=f"{name}: {duration(seconds)}", translate=False)


def _draw_costliest(layout: UILayout, costs: Sequence[ObjectCost]) -> None:
    column = layout.column(align=True)
    column.label(text="Costliest Colliders")
    room = pixels_across() * _NAME_SHARE - ICON_PIXELS
    for cost in costs:
        row = column.split(factor=_NAME_SHARE, align=True)
        text = fitted([printable(cost.name)], room)
        row.operator("spirit_level.show_costly", text=text, translate=False).name = cost.name
        row.alignment = "RIGHT"
        row.label(text=duration(cost.seconds))


CLASSES = (
    SPIRIT_LEVEL_PT_benchmark,
    SPIRIT_LEVEL_PT_benchmark_options,
    SPIRIT_LEVEL_PT_benchmark_scene,
    SPIRIT_LEVEL_PT_benchmark_triangle,
    SPIRIT_LEVEL_PT_benchmark_pairs,
    SPIRIT_LEVEL_PT_benchmark_matrices,
    SPIRIT_LEVEL_PT_benchmark_broad_phase,
)
