"""A map of each level, with its findings numbered, and named in a key below."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate
from math import cos, dist, sin
from xml.etree.ElementTree import Element, SubElement

from ..check.report import FileReport
from ..flat.outline.tracing import traced
from ..flat.predicates import Vec2, bounds_around
from ..flat.shapes import Rect, Shape
from ..rules.registry import report_order
from ..scene.collider import Collider
from ..scene.findings import Finding
from .junit import XML_DECLARATION, xml_text
from .plain import remarks, summary
from .records import record_of

# In pixels.
_WIDTH, _MARGIN, _LINE, _BADGE = 1200, 40, 18, 9
_MAX_BADGES, _MAX_LINES = 40, 500
_SMALLEST_LEVEL = 1e-100  # Keeps the scale finite for a level that is one point.
_COLOURS = {"overlap": "#d81e1e", "gap": "#c77700", "step": "#7a3fc4", "asymmetric": "#0a7d8c"}
_OTHER_COLOUR = "#b0186e"


def level_map(report: FileReport) -> tuple[str, int]:
    """One level's part of the file, and its height."""
    root = Element("g")
    top = _text(root, _LINE, f"{report.path}: {summary(report)}", size=16)
    height = round(_draw_level(root, report, top))
    return xml_text(root), height


def svg_pieces(maps: Iterable[str], heights: Sequence[int]) -> Iterator[str]:
    """The file, with the maps one below the other."""
    height = sum(heights) + _LINE
    yield (
        f'{XML_DECLARATION}<svg xmlns="http://www.w3.org/2000/svg" font-family="sans-serif" '
        f'width="{_WIDTH}" height="{height}" viewBox="0 0 {_WIDTH} {height}">\n'
        '<rect width="100%" height="100%" fill="#fff"/>\n'
    )
    for drawn, top in zip(maps, accumulate(heights, initial=0), strict=False):
        yield f'<g transform="translate(0 {top})">\n{drawn}</g>\n'
    yield "</svg>\n"


def svg_report(reports: Sequence[FileReport]) -> str:
    maps = [level_map(report) for report in reports]
    return "".join(svg_pieces([text for text, _ in maps], [height for _, height in maps]))


def _colour(finding: Finding) -> str:
    return _COLOURS.get(finding.code, _OTHER_COLOUR)


def _draw_level(root: Element, report: FileReport, top: float) -> float:
    findings = sorted(report.findings, key=report_order)
    pairs = [finding for finding in findings if finding.pair or finding.nodes]
    numbered = [[finding] for finding in pairs]
    if report.colliders:
        place, bottom = _projection(report, top + _MARGIN)
        flagged = {id(c): _colour(f) for f in reversed(findings) for c in f.pair}
        # The largest first, so that they do not cover the rest.
        for collider in sorted(report.colliders, key=lambda c: (-c.size, c.name, c.part)):
            shape, colour = _flat(collider, report), flagged.get(id(collider))
            _draw_collider(root, shape, collider.label, place, colour, len(pairs) > _MAX_BADGES)
        spots = {id(f): place(_on_map(f, report.axes)) for f in pairs}
        numbered = _clusters(pairs, spots)
        badges: list[Vec2] = []
        for number, cluster in enumerate(numbered, 1):
            places = list(dict.fromkeys(spots[id(finding)] for finding in cluster))
            _draw_badge(root, places, badges, str(number), _colour(cluster[0]), (top, bottom))
        top = bottom
    numbered += [[finding] for finding in findings if not (finding.pair or finding.nodes)]
    key = [(number, f) for number, cluster in enumerate(numbered, 1) for f in cluster]
    for number, finding in key[:_MAX_LINES]:
        top = _text(root, top, f"{number}. {finding.message}", _colour(finding))
    more = [f"and {len(key) - _MAX_LINES:,} more"] if len(key) > _MAX_LINES else []
    for line in filter(None, [*more, *remarks(record_of(report)), report.error]):
        top = _text(root, top, line)
    return top


def _on_map(finding: Finding, axes: tuple[int, int]) -> Vec2:
    point = finding.details.get("point")
    if not point and finding.nodes:
        point = finding.nodes[0].position
    elif not point:
        bounds = finding.pair[0].shape.bounds
        point = bounds[: len(bounds) // 2]
    return (point[axes[0]], point[axes[1]]) if len(point) == 3 else (point[0], point[1])


def _clusters(findings: list[Finding], spots: dict[int, Vec2]) -> list[list[Finding]]:
    """Too many badges would hide the map, so then the findings of one patch share a number."""
    clusters, side = [[finding] for finding in findings], 4.0 * _BADGE
    while len(clusters) > _MAX_BADGES:
        patches: dict[tuple[float, float], list[Finding]] = {}
        for finding in findings:
            x, y = spots[id(finding)]
            patches.setdefault((x // side, y // side), []).append(finding)
        clusters, side = list(patches.values()), side * 1.3
    return clusters


def _projection(report: FileReport, top: float) -> tuple[Callable[[Vec2], Vec2], float]:
    """From the level to pixels, the way up that its editor shows it; and where the map ends."""
    x0, y0, x1, y1 = bounds_around(_flat(collider, report).bounds for collider in report.colliders)
    scale = (_WIDTH - 2 * _MARGIN) / max(x1 - x0, y1 - y0, _SMALLEST_LEVEL)
    is_y_up = report.scene is not None and report.scene.is_solid and report.scene.up == 1

    def place(point: Vec2) -> Vec2:
        # Seen from above, the z of a level with y up points down the page.
        down = point[1] - y0 if report.y_down or is_y_up else y1 - point[1]
        return _MARGIN + (point[0] - x0) * scale, top + down * scale

    return place, top + (y1 - y0) * scale + _MARGIN


def _flat(collider: Collider, report: FileReport) -> Shape:
    if not (solid := collider.solid):
        return collider.shape
    (u, v), box = report.axes, solid.bounds
    center = (box[u] + box[u + 3]) / 2, (box[v] + box[v + 3]) / 2
    return Rect(center, (box[u + 3] - box[u], box[v + 3] - box[v]))


def _draw_collider(
    root: Element,
    shape: Shape,
    label: str,
    place: Callable[[Vec2], Vec2],
    colour: str | None,
    crowded: bool,
) -> None:
    rings = traced(shape)
    path = "".join(
        "M" + " ".join("{:.2f},{:.2f}".format(*place(p)) for p in ring) + "Z" for ring in rings
    )
    # Where nearly all is flagged, layer on layer of red would leave nothing to see.
    highlight = None if crowded else colour
    is_dot = max(map(len, rings)) == 1
    style = {
        "fill": highlight or "#8a97a6",
        "fill-opacity": "0.12" if colour and crowded else "0.35",
        "fill-rule": "evenodd",
        "stroke": colour or "#56616e",
        "stroke-width": "5" if is_dot else "1" if highlight else "0.5",
        "stroke-linecap": "round",
    }
    SubElement(SubElement(root, "path", style, d=path), "title").text = label


def _draw_badge(
    root: Element, spots: list[Vec2], taken: list[Vec2], label: str, colour: str, frame: Vec2
) -> None:
    """On a spiral out from the first spot, to a free place within the frame."""
    x, y = spot = spots[0]
    for step in range(200):
        radius = _BADGE * (2 + step / 8)
        x, y = spot[0] + radius * cos(step * 0.8 - 1), spot[1] + radius * sin(step * 0.8 - 1)
        inside = _BADGE < x < _WIDTH - _BADGE and frame[0] + 2 * _BADGE < y < frame[1] - _BADGE
        if inside and all(dist((x, y), other) > 2 * _BADGE for other in taken):
            break
    taken.append((x, y))
    dots = "".join(f"M{u:.1f},{v:.1f}Z" for u, v in spots)
    SubElement(
        root, "path", {"stroke-width": "4", "stroke-linecap": "round"}, d=dots, stroke=colour
    )
    SubElement(root, "path", d=f"M{spot[0]:.1f},{spot[1]:.1f} {x:.1f},{y:.1f}", stroke=colour)
    SubElement(root, "circle", cx=f"{x:.1f}", cy=f"{y:.1f}", r=str(_BADGE), fill=colour)
    style = {"fill": "#fff", "font-size": "10", "text-anchor": "middle"}
    SubElement(root, "text", style, x=f"{x:.1f}", y=f"{y + 3.5:.1f}").text = label


def _text(root: Element, top: float, text: str, colour: str = "#222", size: int = 13) -> float:
    style = {"fill": colour, "font-size": str(size)}
    SubElement(root, "text", style, x=str(_MARGIN), y=f"{top + _LINE:.0f}").text = text
    return top + _LINE
