"""Flicker, beside shapely's areas and on scenes whose answer is plain."""

from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest
import shapely
from scipy.spatial.transform import Rotation

from spirit_level.core.progress import finish
from spirit_level.core.rules.flicker import FLICKER
from spirit_level.core.rules.level import Level
from spirit_level.core.scene.findings import Severity
from spirit_level.core.scene.node import Drawing, Material, Node, Role
from spirit_level.core.scene.scene import Scene
from spirit_level.core.scene.tree import Tree
from spirit_level.core.solid.mesh import Mesh, Triangles

SIDES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
BRICKS = Material("bricks", is_plain=False)


def mesh(points, quads, slots=()):
    corners = [face for a, b, c, d in quads for face in ((a, b, c), (a, c, d))]
    return Mesh(object(), lambda: Triangles(points, corners, slots))


def grid(count):
    steps = np.linspace(-0.5, 0.5, count + 1).tolist()
    starts = [x * (count + 1) + y for x in range(count) for y in range(count)]
    quads = [(i, i + count + 1, i + count + 2, i + 1) for i in starts]
    return mesh([(x, y, 0.0) for x, y in product(steps, steps)], quads)


CORNERS = list(product((-0.5, 0.5), repeat=3))
CUBE, BOTTOMLESS, SHEET = mesh(CORNERS, SIDES), mesh(CORNERS, SIDES[:4] + SIDES[5:]), grid(1)


def matrix(at=(0, 0, 0), size=(1, 1, 1), turn=(0, 0, 0)):
    found = np.eye(4)
    found[:3, :3], found[:3, 3] = Rotation.from_rotvec(turn).as_matrix() * size, at
    return found


def thing(name, shape, world, look=None, is_shown=True, **fields):
    looks = look if isinstance(look, list) else [look or Material(name)]
    rows = tuple(map(tuple, np.float32(world).tolist()))
    return Node(name, world=rows, drawing=Drawing(shape, tuple(looks), is_shown), **fields)


def flickers(*nodes, **fields):
    return finish(FLICKER.find(Level(Scene([], tree=Tree(lambda: nodes), is_solid=True, **fields))))


def areas(*nodes, **fields):
    return {f.objects: f.details["area"] for f in flickers(*nodes, **fields)}


def floor(look=None):
    return thing("Floor", CUBE, matrix((0, 0, -0.5), (20, 20, 1)), look)


def rug(height=0.0, **fields):
    return thing("Rug", SHEET, matrix((1, 2, height), (2, 3, 1)), **fields)


@pytest.mark.parametrize("seed", range(12))
def test_areas_agree_with_shapely(seed):
    """Sheets and slabs on two planes, some under blocks, all sheared and turned far from home."""
    rng = np.random.default_rng(seed)
    frame = matrix(rng.uniform(-90, 90, 3), rng.uniform(0.7, 1.5, 3), (0.4, 0, rng.uniform(0, 6)))
    frame[:3, 1] += frame[:3, 0] * 0.3
    growth = np.linalg.norm(np.cross(frame[:3, 0], frame[:3, 1]))
    nodes, tops, blocks = [], {}, {0: [], 5: []}
    for index in range(22):
        level, size = rng.choice((0, 5)), rng.uniform(1, 4, 2) * (rng.choice((-1, 1)), 1)
        at, turn = (*(rng.uniform(0, 7, 2) + 4 * level), level), (0, 0, rng.uniform(0, 6))
        world = matrix(at, (*size, 0.3 + index / 50), turn)
        square = [(-0.5, -0.5, 0, 1), (0.5, -0.5, 0, 1), (0.5, 0.5, 0, 1), (-0.5, 0.5, 0, 1)]
        outline = shapely.Polygon((square @ world.T)[:, :2])
        shape, look = (SHEET, grid(2), CUBE)[index % 3], Material(int(rng.integers(4)))
        if index >= 19:
            shape = CUBE
            blocks[level].append(outline)
        else:
            world[2, 3] -= world[2, 2] / 2 * (shape is CUBE)
            tops[f"{index:02}"] = level, outline, look
        nodes.append(thing(f"{index:02}", shape, frame @ world, look))
    expected = {}
    for (a, (level, first, look)), (b, other) in combinations(tops.items(), 2):
        if level == other[0] and look != other[2]:
            patch = (first & other[1]) - shapely.union_all(blocks[level])
            expected[a, b] = patch.area * growth
    ours = areas(*nodes)
    assert {pair for pair, area in expected.items() if area > 0.01} <= ours.keys() != set()
    assert ours == pytest.approx({pair: expected[pair] for pair in ours}, rel=0.02, abs=0.005)
    assert list(ours.values()) == sorted(ours.values(), reverse=True)


def test_a_finding_shows_the_patch_and_lifts_the_smaller_face():
    (found,) = flickers(floor(), lying := rug())
    assert found.message == '"Floor" and "Rug" have faces in one plane, which flicker over 6 m²'
    assert (found.severity, found.details["normal"]) == (Severity.ERROR, (0, 0, 1))
    corners = np.array(found.figure.triangles).reshape(-1, 3)
    assert [*corners.min(0), *corners.max(0)] == pytest.approx([0, 0.5, 0, 2, 3.5, 0])
    assert found.figure.seen_from == (0, 0, 1)
    assert found.fixes[0].changes == ((lying, (0, 0, 0.002)),)
    assert areas(floor(), rug(0.002)) == {}


def test_the_fix_stops_in_no_other_face():
    stain = thing("Stain", SHEET, matrix((1, 2, 0.002)))
    (found,) = flickers(floor(), rug(), stain)
    assert found.fixes[0].changes[0].offset == (0, 0, 0.004)


def test_one_move_parts_all_the_planes_of_two_walls():
    def walls(offset):
        at = np.add((3, 0, 1.5), offset)
        first = thing("A", CUBE, matrix((0, 0, 1.5), (6, 0.4, 3)), BRICKS)
        return floor(), first, thing("B", CUBE, matrix(at, (2, 0.4, 3)), BRICKS)

    (found,) = flickers(*walls(0))
    assert found.details["area"] == pytest.approx(2 * 3 + 0.4, rel=1e-6)  # Not their undersides.
    assert areas(*walls(found.fixes[0].changes[0].offset)) == {}


UNSEEN = {
    "lifted by a millimetre": lambda: [rug(0.001)],
    "the same plain material": lambda: [rug(look=Material("Floor"))],
    "never drawn": lambda: [rug(is_shown=False)],
    "a helper": lambda: [rug(role=Role.HELPER)],
    "a moving body": lambda: [rug(role=Role.MOVING)],
    "below an animated node": lambda: [lift := Node("Lift", is_animated=True), rug(parent=lift)],
    "resting": lambda: [thing("Crate", CUBE, matrix((0, 0, 0.5)))],
    "side by side": lambda: [thing("Next", CUBE, matrix((20, 0, -0.5), (20, 20, 1)))],
    "a seam": lambda: [thing("Next", CUBE, matrix((19.996, 0, -0.5), (20, 20, 1)))],
    "under a crate": lambda: [rug(), thing("Crate", CUBE, matrix((1, 2, 2), (4, 4, 4)))],
    "under an open box": lambda: [rug(), thing("Box", BOTTOMLESS, matrix((1, 2, 0.5), (4, 4, 1)))],
    "under a cover": lambda: [rug(), thing("Cover", SHEET, matrix((1, 2, 0.01), (4, 4, 1)))],
    "beneath the level": lambda: [thing("Pile", CUBE, matrix((0, 0, 0), (1, 1, 2)))],
    "under the ground": lambda: [
        thing("A", SHEET, matrix((40, 0, -3), turn=(np.pi / 2, 0, 0))),
        thing("B", SHEET, matrix((40.5, 0, -3), turn=(np.pi / 2, 0, 0))),
        thing("Ground", SHEET, matrix((40, 0, 0), (9, 9, 1))),
    ],
    "of no size": lambda: [thing("Flat", CUBE, matrix(size=(0, 0, 1)))],
}


@pytest.mark.parametrize("case", UNSEEN)
def test_what_nobody_sees_flicker_is_no_finding(case):
    assert areas(floor(), *UNSEEN[case]()) == {}


def test_a_stack_is_left_to_the_rule_for_duplicates():
    world = matrix((0, 0, 0.5))
    assert areas(floor(), thing("A", CUBE, world, BRICKS), thing("B", CUBE, world, BRICKS)) == {}


def test_only_the_slots_that_differ_count():
    halves = mesh(SHEET.triangles.points, [(0, 2, 3, 1)], [0, 1])
    lying = thing("Rug", halves, matrix(size=(2, 3, 1)), [Material("Floor"), Material("Red")])
    assert areas(floor(), lying) == pytest.approx({("Floor", "Rug"): 3})


@pytest.mark.parametrize("up", [1, 2])
def test_a_ceiling_is_seen_from_the_floor_below(up):
    frame = matrix(turn=(-np.pi / 2 * (up == 1), 0, 0))
    roof = thing("Roof", CUBE, frame @ matrix((0, 0, 3.5), (9, 9, 1)))
    lamp = thing("Lamp", CUBE, frame @ matrix((0, 0, 3.1), (1, 1, 0.2)))
    ground = thing("Floor", SHEET, frame @ matrix(size=(9, 9, 1)))
    assert areas(roof, lamp, up=up) == {}
    assert areas(roof, lamp, ground, up=up) == pytest.approx({("Lamp", "Roof"): 1}, rel=1e-5)


def test_glass_and_the_box_round_a_level_hide_nothing():
    glass = thing("Case", CUBE, matrix((1, 2, 1), (4, 4, 3)), Material(is_see_through=True))
    sky = thing("Sky", CUBE, matrix(size=(99, 99, 99)), Material(is_two_sided=True))
    assert areas(floor(), rug(), glass, sky, Node("Spawn", role=Role.SPAWN)) == {
        ("Floor", "Rug"): 6
    }


@pytest.mark.parametrize("count", [30, 110])
def test_dense_meshes_give_their_whole_area(count):
    lying = thing("Rug", grid(20), matrix((1, 2, 0), (2, 3, 1), (0, 0, 0.3)))
    ground = thing("Floor", grid(count), matrix(size=(20, 20, 1)))
    assert areas(ground, lying) == pytest.approx({("Floor", "Rug"): 6}, rel=1e-5)


def test_the_meshes_of_two_instances_make_one_finding():
    nodes = []
    for name, x in (("A", 0), ("B", 0.5)):
        nodes.append(instance := Node(name, world=tuple(map(tuple, matrix((x, 0, 0)))), prefab="p"))
        for y in (0, 5):
            world = matrix((x, y, 0))
            nodes.append(
                thing(f"{name}/{y}", SHEET, world, BRICKS, parent=instance, is_inherited=True)
            )
    (found,) = flickers(*nodes)
    assert (found.objects, found.details["area"]) == (("A", "B"), 1)
    assert found.fixes[0].changes[0].node.prefab


@pytest.mark.parametrize(
    ("height", "other", "severity"),
    [(3, BRICKS, Severity.NOTE), (1, BRICKS, Severity.ERROR), (3, Material(), Severity.ERROR)],
)
def test_the_corner_of_two_tall_outer_walls_of_one_texture_is_a_note(height, other, severity):
    east = thing("East", CUBE, matrix((9.75, 0, height / 2), (0.5, 20, height)), BRICKS)
    north = thing("North", CUBE, matrix((0, 9.75, height / 2), (20, 0.5, height)), other)
    assert [found.severity for found in flickers(floor(), east, north)] == [severity]


def test_a_dense_patch_is_drawn_whole_and_only_its_uncovered_part_counts():
    lying = thing("Rug", grid(8), matrix(size=(4, 4, 1)))
    (found,) = flickers(floor(), lying)
    a, b, c = np.array(found.figure.triangles).transpose(1, 0, 2)
    assert np.cross(b - a, c - a)[:, 2].sum() / 2 == pytest.approx(16)
    crate = thing("Crate", CUBE, matrix((2.2, 0, 0.5), (3, 9, 1)))
    assert areas(floor(), lying, crate) == pytest.approx({("Floor", "Rug"): 2.7 * 4}, rel=1e-5)


def test_a_face_of_a_dense_stretched_mesh_is_found_however_it_is_turned():
    rng = np.random.default_rng(0)
    points, corners = grid(12).triangles[:2]
    rough = [(x, y, rng.normal(0, 0.01)) for x, y, _ in points]
    hill = Mesh("hill", lambda: Triangles(rough, corners))
    for stretch in (1, 3, -2, 40):
        world = matrix((5, 6, 7), (9, 9 * stretch, 9), rng.normal(0, 0.2, 3))
        face = np.array(rough)[list(corners[rng.integers(len(corners))])]
        face = face[:: np.sign(stretch)] @ world[:3, :3].T + world[:3, 3]
        sign = Mesh("sign", lambda face=face: Triangles([*map(tuple, face.tolist())], [(0, 1, 2)]))
        area = np.linalg.norm(np.cross(face[1] - face[0], face[2] - face[0])) / 2
        found = areas(thing("Hill", hill, world), thing("Sign", sign, np.eye(4)))
        assert found == pytest.approx({("Hill", "Sign"): area}, rel=1e-3)


@pytest.mark.parametrize(
    ("shift", "stretch", "follows_uvs", "is_seen"),
    [
        (0, 1, True, False),
        (3, 1, True, False),
        (0.25, 1, True, True),
        (0, 2, True, True),
        (0, 1, False, True),
    ],
)
def test_one_texture_flickers_only_where_the_uvs_differ(shift, stretch, follows_uvs, is_seen):
    def mapped(name, world, shift=0.0, stretch=1.0):
        node = thing(name, SHEET, world, BRICKS._replace(follows_uvs=follows_uvs))
        points = np.array(SHEET.triangles.points) @ world[:3, :3].T + world[:3, 3]
        uvs = points[:, :2] * stretch + shift
        at = lambda triangle: uvs[[*SHEET.triangles.corners[triangle]]].tolist()  # noqa: E731
        return replace(node, drawing=node.drawing._replace(uvs=at))

    ground = mapped("Floor", matrix(size=(20, 20, 1)))
    patch = mapped("Patch", matrix((1, 2, 0), (-2, 3, 1), (0, 0, 0.7)), shift, stretch)
    assert areas(ground, patch) == ({("Floor", "Patch"): pytest.approx(6)} if is_seen else {})
