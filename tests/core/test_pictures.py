"""A finding's picture shows its own surroundings, where they are."""

import re
from itertools import product
from xml.etree import ElementTree

import pytest
import shapely
from editor_files import SQUARE, body, node, tscn

from spirit_level.core import read_level
from spirit_level.core.check.run import check_scene
from spirit_level.core.maths.linalg import translation_matrix
from spirit_level.core.reports.pictures.canvas import Look
from spirit_level.core.reports.pictures.facets import facets_of, section
from spirit_level.core.reports.pictures.illustrator import Illustrator
from spirit_level.core.scene.collider import Collider
from spirit_level.core.scene.scene import Scene
from spirit_level.core.solid.solids import box_solid


def panels_of(scene, code):
    (finding,) = (it for it in check_scene(scene).findings if it.code == code)
    return list(ElementTree.fromstring(Illustrator(scene).picture(finding)))


def drawn(panel, look):
    """In pixels, with y down."""
    rings = []
    for path in panel.findall(f"{{*}}path[@stroke='{look.stroke}']"):
        for run in path.get("d").split("M")[1:]:
            numbers = [float(text) for text in re.findall(r"-?[\d.]+", run)]
            points = list(zip(numbers[::2], numbers[1::2], strict=True))
            for index in range(1, len(points) if "l" in run else 0):
                points[index] = tuple(map(sum, zip(*points[index - 1 : index + 1], strict=True)))
            rings.append(shapely.Polygon(points).buffer(0))
    return shapely.union_all(rings)


def test_scenery_areas_and_culprits_look_different_and_lie_as_in_the_editor(tmp_path):
    bodies = {"A": (0, 0), "B": (15, 10), "Below": (-25, 22), "Far": (5000, 0)}
    parts = [body(name, position=f"Vector2{at}") for name, at in bodies.items()]
    trigger = body("Trigger", "Area2D", position="Vector2(45, -10)")
    (panel,) = panels_of(
        read_level(tscn(tmp_path, SQUARE, node("/L", "Node2D"), *parts, trigger)), "overlap"
    )
    first = drawn(panel, Look.FIRST)
    scale = first.area**0.5 / 20
    for look, at in ((Look.SECOND, (15, 10)), (Look.SCENERY, (-25, 22)), (Look.AREA, (45, -10))):
        shape = drawn(panel, look)
        offset = shape.centroid.x - first.centroid.x, shape.centroid.y - first.centroid.y
        assert [part / scale for part in offset] == pytest.approx(at, abs=0.7)
        assert shape.area == pytest.approx(first.area, rel=0.06)
    assert len({look.fill for look in Look}) == len(Look)


@pytest.mark.parametrize("up", [1, 2])
def test_in_3d_a_section_shows_how_deep_a_crate_is_sunk_even_under_a_roof(up):
    def box(name, height, *half):
        x, y, z = half
        place, sizes = ((0, height, 0), (x, z, y)) if up == 1 else ((0, 0, height), half)
        return Collider(name, box_solid(translation_matrix(place), sizes))

    boxes = [
        box("Crate", 0.3, 0.5, 0.5, 0.5),
        box("Floor", -0.5, 50, 50, 0.5),
        box("Roof", 1.2, 50, 50, 0.1),
    ]
    block, side, _ = panels_of(Scene(boxes, is_solid=True, up=up), "overlap")
    crate, floor = drawn(side, Look.FIRST), drawn(side, Look.SECOND)
    assert crate.intersection(floor).area / crate.area == pytest.approx(0.2, abs=0.01)
    assert crate.centroid.y < floor.centroid.y
    order = [path.get("stroke") for path in block.findall("{*}path")]
    assert (order[-1], Look.SCENERY.stroke in order) == (Look.FIRST.stroke, True)


def test_a_box_has_six_faces_and_a_closed_section_however_it_is_cut_down():
    triangles = box_solid(translation_matrix((1, 0, 0)), (1.5, 0.5, 0.5)).triangles()
    whole, cut = (facets_of(triangles, reach, 1e-6) for reach in (9, 1))
    assert ([len(facet.rings[0]) for facet in whole], len(cut)) == ([4] * 6, 5)
    corners = {tuple(round(x, 4) for x in point) for facet in cut for point in facet.rings[0]}
    assert corners >= set(product((-0.5, 1), (-0.5, 0.5), (-0.5, 0.5)))
    (ring,) = section(triangles, (0, 0, 1), 0.1, 1e-6)
    assert (ring[0], shapely.Polygon(ring).area) == (ring[-1], pytest.approx(3))
