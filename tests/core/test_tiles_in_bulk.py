"""A check makes only the cells that it needs, and finds what it would with all of them made."""

import random
from itertools import combinations, product

import pytest
import shapely
from editor_files import SQUARE, body, node, tile_map_data, tile_set, tscn

from spirit_level.core.check.run import check_scene
from spirit_level.core.formats.options import ReadOptions
from spirit_level.core.formats.project import Project
from spirit_level.core.formats.table import read_levels


def box(x0, y0, x1, y1):
    return [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]


OUTLINES = [
    box(-8, -8, 8, 8),
    box(-8, -8, 8, 0),
    box(-8, 0, 8, 8),
    [(-8, 8), (8, -8), (8, 8)],
    box(-8, -7.5, 8, 8),
    box(-8, -8, 8.004, 8),
    box(-8, -8, 8.5, 8),
    box(-4, -30, 4, 8),
]
PLACINGS = [
    *[{}] * 4,
    {"position": "Vector2(32, 16)"},
    {"position": "Vector2(5, -3)"},
    {"scale": "Vector2(2, 0.5)"},
    {"scale": "Vector2(-1, 1)"},
    {"rotation": 0.4},
]
SHAPES = [*[{}] * 4, {"tile_shape": 1, "tile_layout": 5}, {"tile_shape": 3}]


def tile_layer(name, cells, **placing):
    data = tile_map_data(*((column, row, 0, tile, 0, 0) for (column, row), tile in cells.items()))
    return node(name, "TileMapLayer", tile_set='SubResource("set")', tile_map_data=data, **placing)


def read(path):
    return read_levels(path, ReadOptions(), Project())[0]


def seeded_level(folder, rng):
    parts = []
    for name in "ABC":
        tiles = rng.sample(range(len(OUTLINES)), rng.randint(1, 3))
        places = rng.sample([*product(range(-5, 5), repeat=2)], rng.choice((3, 8, 40)))
        parts.append(
            tile_layer(name, {p: rng.choice(tiles) for p in places}, **rng.choice(PLACINGS))
        )
    for number in range(8):
        x, y = (16 * rng.randrange(-5, 5) + rng.choice((10, 9.5, 10.5, 3)) for _ in "xy")
        kind = rng.choice(("StaticBody2D", "RigidBody2D"))
        parts.append(body(f"Body{number}", kind, position=f"Vector2({x}, {y})"))
    sets = tile_set(OUTLINES, **rng.choice(SHAPES))
    return tscn(folder, SQUARE, *sets, node("/Level", "Node2D"), *parts)


def is_between_layers(finding):
    return finding.code == "overlap" and all(it.place.cell for it in finding.pair)


@pytest.mark.parametrize("seed", range(120))
def test_the_findings_are_those_of_all_cells(tmp_path, seed):
    path = seeded_level(tmp_path, random.Random(seed))
    whole = read(path)
    whole = whole._replace(colliders=list(whole.colliders))
    ours, theirs = (check_scene(scene).findings for scene in (read(path), whole))

    def told(findings):
        return sorted(
            (
                f.code,
                f.severity,
                *sorted(it.layer or it.name for it in f.pair),
                f.details.get("depth", 0),
            )
            for f in findings
            if not is_between_layers(f)
        )

    assert told(ours) == told(theirs)
    cells = [(c.layer, shapely.Polygon(c.shape.points)) for c in whole.colliders if c.place.cell]
    shared = [
        (tuple(sorted((a, b))), p.intersection(q))
        for (a, p), (b, q) in combinations(cells, 2)
        if p.intersects(q)
    ]
    layers = [tuple(sorted(it.layer for it in f.pair)) for f in ours if is_between_layers(f)]
    assert len(layers) == len(set(layers))
    assert {pair for pair, part in shared if not part.buffer(-0.006).is_empty} <= set(layers)
    assert set(layers) <= {pair for pair, part in shared if part.area > 1e-6}
    assert set(layers) == {
        tuple(sorted(it.layer for it in f.pair)) for f in theirs if is_between_layers(f)
    }


def test_an_excused_cell_does_not_excuse_its_layer(tmp_path):
    layers = tile_layer("A", {(0, 0): 0, (3, 0): 0}), tile_layer("B", {(0, 0): 1, (3, 0): 1})
    scene = read(tscn(tmp_path, *tile_set(OUTLINES), node("/Level", "Node2D"), *layers))
    report = check_scene(scene.with_settings({"ignore_objects": ("A (0, 0)",)}))
    assert [finding.objects for finding in report.findings] == [("A (3, 0)", "B (3, 0)")]
