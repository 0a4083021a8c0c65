"""Drawing outlines and the mirror plane in the viewport. The only user of `gpu`."""

from collections.abc import Sequence
from typing import Any, cast

import bpy
import gpu
from gpu_extras.batch import batch_for_shader
from mathutils import Vector

from ..access import (
    current_region,
    current_view,
    current_viewport,
    present,
    scene_settings,
    user_preferences,
)
from ..check.drawing import Drawing
from ..check.focus import Focus, marks_of
from ..check.live import monitor
from ..check.results import latest
from ..check.whole import Whole
from ..exchange.preview import preview
from ..scene.guides import Guide, shown_guide
from .preferences import preference

_COLORS = ("outline_color", "overlap_color", "marker_color")
_DOT_SIZE = 7
# Outlines from a check that is out of date fade, so that they are not taken for current ones.
_FADED = 0.3
# All others, while one finding is looked at.
_DIMMED = 0.22


def _line_shader() -> Any:
    return gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")


def _dot_shader() -> Any:
    # Vulkan, which came in 4.5, sizes points only in a shader made for them.
    return gpu.shader.from_builtin(
        "POINT_UNIFORM_COLOR" if bpy.app.version >= (4, 5) else "UNIFORM_COLOR"
    )


def _batch(shader: Any, kind: str, points: Sequence[Any]) -> Any:
    return batch_for_shader(shader, kind, {"pos": points}) if points else None


def _draw_lines(batches: Sequence[Any], color: Sequence[float], width: float) -> None:
    shader = _line_shader()
    shader.bind()
    region = current_region()
    shader.uniform_float("viewportSize", (region.width, region.height))
    shader.uniform_float("lineWidth", width * user_preferences().system.ui_scale)
    _draw(shader, batches, color)


def _draw(shader: Any, batches: Sequence[Any], color: Sequence[float]) -> None:
    shader.bind()
    shader.uniform_float("color", color)
    for batch in filter(None, batches):
        batch.draw(shader)


class _Overlay:
    def __init__(self) -> None:
        self.handle: Any = None
        self._source: Drawing | None = None
        self._groups: dict[int, list[tuple[Any, Any]]] = {}
        self._focus: Focus | None = None
        self._focus_batches: list[Any] = []
        self._marks: tuple[object, list[Any]] = (None, [])
        self._preview: tuple[object, Any] = (None, None)

    def draw(self) -> None:
        settings = scene_settings()
        if not present(current_viewport()).overlay.show_overlays:
            return
        gpu.state.blend_set("ALPHA")
        try:
            if guide := shown_guide():
                _draw_guide(guide)
            if settings.show_overlay:
                self._draw_findings()
        finally:
            gpu.state.blend_set("NONE")
            gpu.state.depth_test_set("NONE")
            gpu.state.point_size_set(1)

    def _draw_findings(self) -> None:
        focus, fade = latest.focus, _FADED if monitor.out_of_date else 1.0
        if latest.ghost:
            _draw_ghost(latest.ghost)
        gpu.state.depth_test_set("NONE")
        gpu.state.point_size_set(_DOT_SIZE * user_preferences().system.ui_scale)
        if drawing := monitor.drawing:
            exported, own_fade = preview.lines(), 1.0 if scene_settings().live else fade
            self._draw_colliders(drawing, own_fade * (_DIMMED if focus or exported else 1.0))
            self._draw_preview(exported, own_fade)
        if latest.whole:
            self._draw_marks(latest.whole, fade * (_DIMMED if focus else 1.0))
        if focus and (drawing or latest.whole):
            self._draw_focus(focus, fade)

    def _draw_marks(self, whole: Whole, fade: float) -> None:
        fill = gpu.shader.from_builtin("UNIFORM_COLOR")
        if whole.report is not self._marks[0]:
            faces, (lines, dots) = marks_of(whole.report.findings, whole.level.options.axes)
            batches = [_batch(fill, "TRIS", faces), _batch(_line_shader(), "LINES", lines)]
            self._marks = whole.report, [*batches, _batch(_dot_shader(), "POINTS", dots)]
        faces, lines, dots = self._marks[1]
        _draw(fill, [faces], _color("overlap_color", 0.55 * fade))
        _draw_lines([lines], _color("overlap_color", fade), preference("line_width"))
        for size, key in ((2, "overlap_color"), (1, "marker_color")):
            gpu.state.point_size_set(size * _DOT_SIZE * user_preferences().system.ui_scale)
            _draw(_dot_shader(), [dots], _color(key, fade))

    def _draw_colliders(self, drawing: Drawing, fade: float) -> None:
        if drawing is not self._source:
            self._source, self._groups = drawing, {}
        for group, picture in drawing.take_changes():
            self._groups[group] = [
                (_batch(_line_shader(), "LINES", lines), _batch(_dot_shader(), "POINTS", dots))
                for lines, dots in picture
            ]
        for layer, key in enumerate(_COLORS):
            color = _color(key, fade)
            batches = [group[layer] for group in self._groups.values()]
            _draw_lines(
                [lines for lines, _ in batches], color, preference("line_width") + bool(layer)
            )
            _draw(_dot_shader(), [dots for _, dots in batches], color)

    def _draw_preview(self, lines: Sequence[Any], fade: float) -> None:
        if lines is not self._preview[0]:
            self._preview = lines, _batch(_line_shader(), "LINES", lines)
        _draw_lines([self._preview[1]], _color("partner_color", fade), preference("line_width") + 1)

    def _draw_focus(self, focus: Focus, fade: float) -> None:
        width, fill = preference("line_width"), gpu.shader.from_builtin("UNIFORM_COLOR")
        if focus is not self._focus:
            runs = focus.destination, focus.staying.lines, focus.moving.lines, focus.shared_lines
            self._focus = focus
            self._focus_batches = [_batch(_line_shader(), "LINES", lines) for lines in runs]
            self._focus_batches.append(_batch(fill, "TRIS", focus.shared_faces))
        destination, staying, moving, shared, faces = self._focus_batches
        _draw(fill, [faces], _color("overlap_color", 0.55 * fade))
        _draw_lines([destination], _color("mover_color", 0.4 * fade), width)
        _draw_lines([staying], _color("partner_color", fade), width + 2.5)
        _draw_lines([moving], _color("mover_color", fade), width + 1.5)
        _draw_lines([shared], _color("overlap_color", fade), width + 2.5)
        arrow = _batch(_line_shader(), "LINES", _arrow(focus))
        _draw_lines([arrow], (0, 0, 0, fade), width + 5)
        _draw_lines([arrow], _color("marker_color", fade), width + 2)
        for key, dots in (
            ("partner_color", focus.staying.dots),
            ("mover_color", focus.moving.dots),
            ("marker_color", [focus.point]),
        ):
            _draw(_dot_shader(), [_batch(_dot_shader(), "POINTS", dots)], _color(key, fade))


def _color(key: str, fade: float) -> tuple[float, ...]:
    *rgb, alpha = preference(key)
    return (*rgb, alpha * fade)


def _arrow(focus: Focus) -> list[Vector]:
    """With its barbs turned to face the viewer."""
    if focus.arrow is None:
        return []
    start, shaft = Vector(focus.point), Vector(focus.arrow)
    across = cast(Vector, shaft.cross(present(current_view()).view_rotation @ Vector((0, 0, 1))))
    barb = (across if across.length else shaft.orthogonal()).normalized() * shaft.length * 0.18
    tip = start + shaft
    return [start, tip, tip, tip - shaft * 0.3 + barb, tip, tip - shaft * 0.3 - barb]


def _draw_guide(guide: Guide) -> None:
    sheets = guide.sheets(present(current_view()).view_distance / 3)
    faces = [corner for a, b, c, d in sheets for corner in (a, b, c, a, c, d)]
    edges = [corner for a, b, c, d in sheets for corner in (a, b, b, c, c, d, d, a)]
    fill = gpu.shader.from_builtin("UNIFORM_COLOR")
    # The level hides the sheet, which shows where it cuts, but never the edges.
    gpu.state.depth_test_set("LESS_EQUAL")
    _draw(fill, [_batch(fill, "TRIS", faces)], _color("plane_color", 0.2))
    gpu.state.depth_test_set("NONE")
    lines = _batch(_line_shader(), "LINES", edges)
    _draw_lines([lines], _color("plane_color", 1), preference("line_width") + 0.5)


def _draw_ghost(points: Sequence[Any]) -> None:
    lines, width = _batch(_line_shader(), "LINES", points), preference("line_width")
    _draw_lines([lines], (0, 0, 0, 0.6), width + 3)
    _draw_lines([lines], _color("mover_color", 1), width + 1)


_overlay = _Overlay()


def register() -> None:
    _overlay.handle = bpy.types.SpaceView3D.draw_handler_add(
        _overlay.draw, (), "WINDOW", "POST_VIEW"
    )


def unregister() -> None:
    bpy.types.SpaceView3D.draw_handler_remove(_overlay.handle, "WINDOW")
    _overlay.__init__()
