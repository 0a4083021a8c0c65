"""A map of each level, with its overlaps in red, numbered, and named in a key below."""

from collections.abc import Callable, Sequence
from math import cos, dist, sin
from xml.etree.ElementTree import Element, SubElement

from ..collision.predicates import Vec2, bounds_of
from ..level.findings import Collider, FileReport, report_order
from ..outline.tracing import traced
from .junit import xml_text
from .plain import summary

# In pixels.
_WIDTH, _MARGIN, _LINE, _BADGE = 1200, 40, 18, 9
_MAX_LABELS = 500
_COLOURS = {"overlap": "#d81e1e", "gap": "#c77700"}


def svg_report(reports: Sequence[FileReport]) -> str:
    root = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "font-family": "sans-serif"})
    SubElement(root, "rect", width="100%", height="100%", fill="#fff")
    top = 0.0
    for report in reports:
        top = _text(root, top + _LINE, f"{report.path}: {summary(report)}", size=16)
        top = _draw_level(root, report, top)
    width, height = str(_WIDTH), str(round(top + _LINE))
    root.attrib |= {"width": width, "height": height, "viewBox": f"0 0 {width} {height}"}
    return xml_text(root)


def _draw_level(root: Element, report: FileReport, top: float) -> float:
    findings = sorted(report.findings, key=report_order)
    if report.colliders:
        place, top = _projection(report.colliders, top + _MARGIN)
        flagged = {id(c): _COLOURS[f.code] for f in reversed(findings) for c in f.pair}
        for collider in sorted(report.colliders, key=lambda c: (id(c) in flagged, c.name, c.part)):
            _draw_collider(root, collider, place, flagged.get(id(collider)))
        badges: list[Vec2] = []
        for number, finding in enumerate(findings[:_MAX_LABELS], 1):
            if finding.pair:
                spot = place(finding.details["point"])
                _draw_badge(root, spot, badges, str(number), _COLOURS[finding.code])
    for number, finding in enumerate(findings[:_MAX_LABELS], 1):
        top = _text(root, top, f"{number}. {finding.message}", _COLOURS.get(finding.code, "#222"))
    more = [f"and {len(findings) - _MAX_LABELS:,} more"] if len(findings) > _MAX_LABELS else []
    for line in filter(None, [*more, *report.warnings, report.error]):
        top = _text(root, top, line)
    return top


def _projection(colliders: Sequence[Collider], top: float) -> tuple[Callable[[Vec2], Vec2], float]:
    """From the level to pixels, y up; and where the map ends."""
    bounds = [collider.shape.bounds for collider in colliders]
    x0, y0, x1, y1 = bounds_of(corner for box in bounds for corner in (box[:2], box[2:]))
    scale = (_WIDTH - 2 * _MARGIN) / (max(x1 - x0, y1 - y0) or 1.0)

    def place(point: Vec2) -> Vec2:
        return _MARGIN + (point[0] - x0) * scale, top + (y1 - point[1]) * scale

    return place, top + (y1 - y0) * scale + _MARGIN


def _draw_collider(
    root: Element, collider: Collider, place: Callable[[Vec2], Vec2], colour: str | None
) -> None:
    rings = traced(collider.shape)
    path = "".join(
        "M" + " ".join("{:.2f},{:.2f}".format(*place(p)) for p in ring) + "Z" for ring in rings
    )
    style = {
        "fill": colour or "#8a97a6",
        "fill-opacity": "0.35",
        "fill-rule": "evenodd",
        "stroke": colour or "#56616e",
        "stroke-width": "5" if max(map(len, rings)) == 1 else "1" if colour else "0.5",
        "stroke-linecap": "round",
    }
    SubElement(SubElement(root, "path", style, d=path), "title").text = collider.label


def _draw_badge(root: Element, spot: Vec2, taken: list[Vec2], label: str, colour: str) -> None:
    """Beside the spot, on a spiral out to the first place that no other badge holds."""
    x, y = spot
    for step in range(200):
        radius = _BADGE * (2 + step / 8)
        x, y = spot[0] + radius * cos(step * 0.8 - 1), spot[1] + radius * sin(step * 0.8 - 1)
        if all(dist((x, y), other) > 2 * _BADGE for other in taken):
            break
    taken.append((x, y))
    SubElement(root, "path", d=f"M{spot[0]:.1f},{spot[1]:.1f} {x:.1f},{y:.1f}", stroke=colour)
    SubElement(root, "circle", cx=f"{x:.1f}", cy=f"{y:.1f}", r=str(_BADGE), fill=colour)
    style = {"fill": "#fff", "font-size": "10", "text-anchor": "middle"}
    SubElement(root, "text", style, x=f"{x:.1f}", y=f"{y + 3.5:.1f}").text = label


def _text(root: Element, top: float, text: str, colour: str = "#222", size: int = 13) -> float:
    style = {"fill": colour, "font-size": str(size)}
    SubElement(root, "text", style, x=str(_MARGIN), y=f"{top + _LINE:.0f}").text = text
    return top + _LINE
