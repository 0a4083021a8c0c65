"""SVG for the manual: a row of captioned figures, and a terminal session."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import atan2, cos, sin
from xml.sax.saxutils import escape

from spirit_level.core import Shape
from spirit_level.core.flat.outline.tracing import traced

Vec2 = tuple[float, float]

GRAY, BLUE, MAGENTA, INK = "#66707c", "#2563c9", "#c21bb0", "#1c2128"
# In pixels. A figure shows 5.5 by 3.75 units about the origin.
_UNIT, _WIDTH, _HEIGHT, _LINE = 40, 220, 150, 18


def _document(width: int, height: int, background: str, font: str, body: Sequence[str]) -> str:
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" font-family="{font}" font-size="13">',
            f'<rect width="{width}" height="{height}" rx="6" fill="{background}"/>',
            *body,
            "</svg>\n",
        ]
    )


def _pixels(point: Vec2) -> Vec2:
    return _WIDTH / 2 + point[0] * _UNIT, _HEIGHT / 2 - point[1] * _UNIT


def _path(points: Sequence[Vec2]) -> str:
    return "M" + " ".join("{:.1f},{:.1f}".format(*_pixels(point)) for point in points)


@dataclass
class Figure:
    title: str
    caption: str
    marks: list[str] = field(default_factory=list)

    def shape(self, shape: Shape, color: str = GRAY, ghost: bool = False) -> "Figure":
        rings = "".join(_path(ring) + "Z" for ring in traced(shape))
        fill = 'fill="none" stroke-dasharray="4 3"' if ghost else f'fill="{color}"'
        self.marks.append(
            f'<path d="{rings}" {fill} fill-opacity="0.2" fill-rule="evenodd" stroke="{color}"/>'
        )
        return self

    def arrow(self, start: Vec2, step: Vec2, color: str = INK) -> "Figure":
        x, y = tip = start[0] + step[0], start[1] + step[1]
        angle = atan2(step[1], step[0])
        left, right = (
            (x - 0.18 * cos(angle + side), y - 0.18 * sin(angle + side)) for side in (0.5, -0.5)
        )
        lines = _path([start, tip]) + _path([left, tip, right])
        self.marks.append(f'<path d="{lines}" fill="none" stroke="{color}" stroke-width="2"/>')
        return self

    def dots(self, points: Sequence[Vec2], color: str) -> "Figure":
        for x, y in map(_pixels, points):
            self.marks.append(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="2.5" fill="{color}"/>')
        return self


def row(figures: Sequence[Figure]) -> str:
    body = []
    for number, figure in enumerate(figures):
        text = f'<text x="{_WIDTH // 2}" text-anchor="middle" fill="{INK}"'
        body += [
            f'<g transform="translate({number * _WIDTH} 6)" stroke-width="1.5" '
            'stroke-linejoin="round">',
            *figure.marks,
            f'{text} y="{_HEIGHT + _LINE}" font-weight="bold">{escape(figure.title)}</text>',
            f'{text} y="{_HEIGHT + 2 * _LINE}">{escape(figure.caption)}</text>',
            "</g>",
        ]
    return _document(len(figures) * _WIDTH, _HEIGHT + 3 * _LINE + 6, "#fff", "sans-serif", body)


def terminal(lines: Sequence[str]) -> str:
    body = [
        f'<text x="14" y="{(number + 1.4) * _LINE:.0f}" xml:space="preserve" '
        f'fill="{"#7ee2a8" if line.startswith("$") else "#e6e9ee"}">{escape(line)}</text>'
        for number, line in enumerate(lines)
    ]
    return _document(
        8 * max(map(len, lines)) + 28, (len(lines) + 1) * _LINE, INK, "monospace", body
    )
