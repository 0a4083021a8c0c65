"""The colours of a picture, and a panel of it that takes points of a level."""

from collections.abc import Iterable, Sequence
from enum import Enum
from html import escape
from itertools import pairwise
from math import dist, floor, log10

from ...flat.predicates import Vec2
from ...wording import printable

WIDTH, HEIGHT = 480, 280
PAPER, INK = "#f7f8fa", "#39424e"
# Browsers lose their precision on paths that reach much further.
_FAR = 1e6
_FINEST = 9


class Look(Enum):
    """Its name in the key, its fill and its outline. They are drawn in this order."""

    SCENERY = "Scenery", "#c3cad3", "#7d8794"
    AREA = "Area", "#7fd1a3", "#23915a"
    MOVING = "Moving body", "#c9b6ee", "#7a5cc0"
    SPAWN = "Spawn", "#23915a", "#14603a"
    SECOND = "What it meets", "#4d9bf0", "#1259b8"
    FIRST = "The culprit", "#f2584c", "#c01810"
    FIGURE = "The fault", "#ffc400", "#8f6200"

    def __init__(self, label: str, fill: str, stroke: str) -> None:
        self.label, self.fill, self.stroke = label, fill, stroke

    @property
    def is_culprit(self) -> bool:
        return self in (Look.FIRST, Look.SECOND)


class Panel:
    def __init__(self, frame: tuple[int, int, int, int], centre: Vec2, span: float) -> None:
        """`frame` is left, top, width and height in pixels; `span` fills its shorter side."""
        self._frame, self._centre = frame, centre
        self.width, self.height = frame[2:]
        self.scale = min(self.width, self.height) / span
        self._elements: list[str] = []

    def pixel(self, point: Sequence[float]) -> Vec2:
        """The level's second axis points up."""
        x = self.width / 2 + (point[0] - self._centre[0]) * self.scale
        y = self.height / 2 - (point[1] - self._centre[1]) * self.scale
        return max(-_FAR, min(_FAR, x)), max(-_FAR, min(_FAR, y))

    def shape(
        self, rings: Iterable[Sequence[Vec2]], look: Look, opacity: float, fill: str = ""
    ) -> None:
        if path := "".join(f"{self._run(ring, look)}Z" for ring in rings):
            self._path(path, look, f'fill="{fill or look.fill}" fill-opacity="{opacity:g}"')

    def lines(self, runs: Iterable[Sequence[Vec2]], look: Look) -> None:
        if path := "".join(self._run(run, look) for run in runs):
            self._path(path, look, 'fill="none"')

    def marker(self, point: Vec2, look: Look) -> None:
        """For what has a place and no shape. The second culprit's shows round the first's."""
        (x, y), size = self.pixel(point), 9 if look is Look.SECOND else 6
        path = f"M{x - size:.1f} {y:.1f}l{size} {-size} {size} {size} {-size} {size}Z"
        self._path(path, look, f'fill="{look.fill}" fill-opacity=".8"')

    def ring(self, point: Vec2) -> None:
        x, y = self.pixel(point)
        circle = f'<circle cx="{x:.1f}" cy="{y:.1f}" r="9" fill="none" stroke='
        self._elements.append(f'{circle}"{INK}" stroke-width="3.5"/>')
        self._elements.append(f'{circle}"{Look.FIGURE.fill}" stroke-width="2"/>')

    def text(self, x: float, y: float, text: str, colour: str = INK) -> None:
        self._elements.append(
            f'<text x="{x:.0f}" y="{y:.0f}" fill="{colour}" stroke="{PAPER}" stroke-width="3" '
            f'paint-order="stroke">{escape(printable(text))}</text>'
        )

    def ruler(self, unit: str) -> None:
        most = self.width / 4 / self.scale
        power = 10.0 ** floor(log10(most))
        length = max(step * power for step in (1, 2, 5) if step == 1 or step * power <= most)
        bar = f"M8 {self.height - 12}v5h{length * self.scale:.1f}v-5"
        self._elements.append(f'<path d="{bar}" fill="none" stroke="{INK}"/>')
        self.text(13 + length * self.scale, self.height - 6, f"{length:g} {unit}".strip())

    def svg(self) -> str:
        left, top, width, height = self._frame
        size = f'width="{width}" height="{height}"'
        return (
            f'<svg x="{left}" y="{top}" {size}><rect {size} fill="{PAPER}"/>'
            f'{"".join(self._elements)}<rect {size} fill="none" stroke="#c3cad3"/></svg>'
        )

    def _run(self, points: Sequence[Vec2], look: Look) -> str:
        """A page may hold thousands of pictures, so the surroundings get whole pixels, and few."""
        pixels = [*map(self.pixel, points)]
        if look.is_culprit or look is Look.FIGURE:
            return "M" + " ".join(f"{x:.1f} {y:.1f}" for x, y in pixels).replace(".0", "")
        kept = pixels[:1]
        for pixel, following in zip(pixels[1:], [*pixels[2:], None], strict=False):
            if not following or dist(kept[-1], following) > _FINEST:
                kept.append(pixel)
        whole = [(round(x), round(y)) for x, y in kept]
        steps = "".join(f"{c - a:+}{d - b:+}" for (a, b), (c, d) in pairwise(whole))
        return f"M{whole[0][0]} {whole[0][1]}l{steps or '0 0'}"

    def _path(self, path: str, look: Look, fill: str) -> None:
        width = {Look.FIRST: 1.4, Look.SECOND: 2, Look.FIGURE: 1.4}.get(look, 0.6)
        dashes = ' stroke-dasharray="4 3"' if look in (Look.AREA, Look.SECOND) else ""
        stroke = f'stroke="{look.stroke}" stroke-width="{width}"{dashes}'
        self._elements.append(f'<path d="{path}" {fill} {stroke}/>')


def picture_of(panels: Iterable[Panel], title: str) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" role="img" '
        f'aria-label="{escape(printable(title))}" font-family="sans-serif" font-size="11" '
        f'stroke-linejoin="round" stroke-linecap="round">'
        f"{''.join(panel.svg() for panel in panels)}</svg>"
    )
