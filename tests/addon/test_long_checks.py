"""The short cuts of a check change no answer, and a check that is stopped changes nothing."""

import gc
from random import Random

import bpy
import pytest
from mathutils import Matrix
from scenes import add, modifier, tile

from spirit_level.addon.check.level import SceneLevel
from spirit_level.addon.check.live import monitor
from spirit_level.addon.check.separating import separate_objects
from spirit_level.addon.scene.colliders.models import Models
from spirit_level.addon.scene.colliders.options import options_of
from spirit_level.core.progress import finish

SETTINGS = {
    "shape": ("AUTO", "NONE", "HULL", "CIRCLE"),
    "body": ("AREA", "STATIC"),
    "one_way": (True,),
    "one_way_angle": (0.5,),
    "own_bits": (True,),
    "layer_bits": ([True] * 32, [False] * 32),
}


def linked_duplicates(rng):
    meshes = [tile("Small").data, tile("Large", size=2).data]
    area, platform = add("Area"), add("Platform", scale=(-1, 2, 1))
    area.spirit_level.body, platform.spirit_level.body = "AREA", "ANIMATED"
    for index in range(80):
        name = f"Tile {index}{rng.choice(['', '', '-col', '-noimp'])}"
        obj = tile(name, rng.uniform(0, 20), rng.uniform(0, 20), mesh=rng.choice(meshes))
        obj.parent = rng.choice([None, None, None, area, platform])
        obj.rotation_euler.z, obj.hide_viewport = rng.choice([0, 0, 0.3]), rng.random() < 0.1
        for key, values in SETTINGS.items():
            if rng.random() < 0.15:
                setattr(obj.spirit_level, key, rng.choice(values))


def described(level):
    colliders = {
        c.name: c._replace(shape=c.solid.bounds) if c.solid else c for c in level.colliders()
    }
    return colliders, sorted(f.message for f in level.findings()), level.warnings()


@pytest.mark.parametrize("space", ["FLAT", "SOLID"])
@pytest.mark.parametrize("seed", range(2))
def test_objects_read_together_equal_those_read_one_by_one(seed, space):
    linked_duplicates(Random(seed))
    level = SceneLevel(options_of(bpy.context.scene, space=space))
    together = described(level)
    assert len(together[0]) > 50
    level.update([], removed=list(level.readings))
    for obj in bpy.context.scene.objects:
        level.update([obj])
    assert described(level) == together


def test_a_chain_deeper_than_the_stack_names_its_mirrored_root():
    root = parent = tile("Root", scale=(-1, 1, 1))
    for index in range(1100):
        parent = tile(str(index), 1, mesh=root.data, parent=parent, hide_viewport=index > 5)
    level = SceneLevel(options_of(bpy.context.scene))
    assert [f.details["culprit"] for f in level.findings()] == ["Root"] * 1101
    assert min(collider.shape.bounds[0] for collider in level.colliders()) == -1100.5


def test_a_check_that_is_stopped_at_any_step_leaves_nothing_behind():
    for index in range(4):
        obj = tile(str(index), index / 2, size=1 + index, hide_viewport=index % 2)
        modifier(obj, "ARRAY")

    def check():
        level = yield from SceneLevel.read(options_of(bpy.context.scene))
        yield from level.check()
        return level

    expected = described(SceneLevel(options_of(bpy.context.scene)))
    assert described(finish(check())) == expected
    total = len(list(check()))
    assert total > 4
    for stop in range(1, total):
        steps = check()
        for _ in zip(range(stop), steps, strict=False):
            pass
        steps.close()
        assert (len(bpy.data.scenes), len(bpy.data.objects), gc.isenabled()) == (1, 4, True)


def test_separating_that_is_stopped_midway_moves_nothing():
    tiles = [tile(str(index), index * 0.75) for index in range(4)]
    before = [obj.location[:] for obj in tiles]
    steps = separate_objects(tiles, SceneLevel(options_of(bpy.context.scene)))
    while [obj.location[:] for obj in tiles] == before:
        next(steps)
    steps.close()
    assert [obj.matrix_world.translation[:] for obj in tiles] == before


@pytest.mark.parametrize("hidden", [False, True])
def test_live_reads_a_mesh_again_when_it_changes_and_not_when_it_moves(hidden, monkeypatch):
    parent = tile("Parent")
    child = tile("Child", 5, parent=parent, hide_viewport=hidden)
    bpy.context.scene.spirit_level.live = True
    monitor.refresh()
    read, of_mesh = [], Models.of_mesh
    monkeypatch.setattr(Models, "of_mesh", lambda *given: read.append(1) or of_mesh(*given))

    def child_ends_after_a_move():
        parent.location.x += 1
        monitor.refresh()
        return max(collider.shape.bounds[2] for collider in monitor.level.colliders())

    assert (child_ends_after_a_move(), read) == (6.5, [])
    child.data.transform(Matrix.Scale(2, 4))
    child.data.update()
    assert child_ends_after_a_move() == 8
    child.data = parent.data
    assert child_ends_after_a_move() == 8.5
