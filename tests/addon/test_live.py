import random

import bpy
import pytest
from scenes import add, collection, everything, instancer, key, modifier, tile

import spirit_level
from spirit_level.addon.check.drawing import Drawing
from spirit_level.addon.check.level import SceneLevel
from spirit_level.addon.check.live import monitor
from spirit_level.addon.check.results import latest
from spirit_level.addon.scene.colliders.options import options_of


def messages(findings):
    return sorted(finding.message for finding in findings)


def strokes(groups):
    return [
        sorted(point for picture in groups.values() for part in picture[layer] for point in part)
        for layer in range(3)
    ]


def random_step(rng, number):
    scene = bpy.context.scene
    obj, other = rng.sample(sorted(bpy.data.objects, key=lambda o: o.name), 2)
    match rng.choice(
        ["move"] * 4
        + [
            "edit",
            "delete",
            "rename",
            "add",
            "undo",
            "hide",
            "mark",
            "parent",
            "frame",
            "turn",
            "rule",
            "flag",
        ]
    ):
        case "move":
            obj.location = (rng.uniform(0, 6), rng.uniform(0, 6), 0)
        case "turn":
            obj.rotation_euler.z, obj.scale.x = rng.random(), rng.choice((1, -1, 2))
        case "edit" if obj.data:
            obj.data.vertices[0].co.x -= 0.3
            obj.data.update()
        case "delete":
            bpy.data.objects.remove(obj)
        case "rename":
            obj.name = f"Renamed{number}{rng.choice(['', '-col'])}"
        case "add":
            tile(f"New{number}", rng.uniform(0, 6), rng.uniform(0, 6), mesh=obj.data)
        case "hide":
            obj.hide_viewport = not obj.hide_viewport
        case "mark":
            obj.spirit_level.shape = rng.choice(["AUTO", "NONE", "RECT", "CIRCLE"])
        case "parent" if (
            other not in obj.children_recursive
            and obj.name in scene.objects
            and other.name in scene.objects
        ):
            obj.parent = other
        case "frame":
            scene.frame_set(rng.randint(1, 20))
        case "rule":
            scene.spirit_level.find_gaps = not scene.spirit_level.find_gaps
        case "flag":
            bpy.data.collections["Attic"].spirit_level_colliders ^= True
        case "undo" if number > 3:
            bpy.ops.ed.undo()
            return
    bpy.ops.ed.undo_push()


@pytest.mark.parametrize("space", ["FLAT", "SOLID"])
@pytest.mark.parametrize("seed", range(6))
def test_live_results_equal_a_fresh_check(seed, space):
    rng, attic, content = (
        random.Random(seed),
        collection("Attic"),
        collection("Prefab", linked=False),
    )
    bpy.context.view_layer.layer_collection.children[0].exclude = True
    tiles = [
        tile(f"T{i}", rng.uniform(0, 6), rng.uniform(0, 6), into=rng.choice([None, None, attic]))
        for i in range(24)
    ]
    tile("Inner", into=content), instancer("Copy", content), add("Group")
    for obj in tiles[:3]:
        key(obj, "location", {1: (0, 0, 0), 20: (6, 6, 0)})
        modifier(rng.choice(tiles), "ARRAY")
    for obj in tiles if space == "SOLID" else ():
        modifier(obj, "SOLIDIFY", thickness=1)
        obj.location.z = rng.uniform(0, 2)
    bpy.context.scene.spirit_level.space = space
    bpy.context.scene.spirit_level.gap_width = 0.2
    bpy.context.scene.spirit_level.live = True
    bpy.ops.ed.undo_push()
    drawing, drawn = None, {}
    for number in range(80):
        random_step(rng, number)
        monitor.refresh()
        fresh = SceneLevel(options_of(bpy.context.scene))
        assert messages(latest.findings) == messages(fresh.findings()), number
        assert len(bpy.context.window_manager.spirit_level.lines) == len(latest.lines)
        assert sum(map(len, latest.listed)) == len(latest.findings)
        if monitor.drawing is not drawing:
            drawing, drawn = monitor.drawing, {}
        drawn |= drawing.take_changes()
        assert strokes(drawn) == strokes(dict(Drawing(fresh).take_changes())), number


def test_live_mode_rereads_only_what_moved_and_writes_nothing():
    mover, still = tile("Mover"), tile("Still", 3)
    bpy.context.scene.spirit_level.live = True
    monitor.refresh()
    reading = monitor.level.readings[still.session_uid]
    mover.location.x = 2.5
    state = everything()
    monitor.refresh()
    assert messages(latest.findings) == ['"Mover" and "Still" overlap by 0.5']
    assert monitor.level.readings[still.session_uid] is reading
    assert everything() == state


def test_a_check_knows_when_it_is_out_of_date():
    mover, _ = tile("Mover"), tile("Still", 0.5)
    bpy.ops.spirit_level.flag_overlaps(plane="XZ")
    mover.select_set(False)
    monitor.refresh()
    assert not monitor.out_of_date
    mover.location.x = 2.5
    monitor.refresh()
    assert monitor.out_of_date
    bpy.ops.wm.read_homefile(use_empty=True)
    assert (monitor.level, latest.findings) == (None, None)


@pytest.mark.parametrize("live", [False, True])
def test_evaluating_a_hidden_collider_is_not_taken_for_a_change(live):
    modifier(tile("Hidden", hide_viewport=True), "ARRAY")
    bpy.context.scene.spirit_level.live = live
    bpy.ops.spirit_level.flag_overlaps()
    findings = latest.findings
    for _ in range(3):
        monitor.refresh()
    assert latest.findings is findings
    assert not monitor.out_of_date


def test_unregistering_leaves_nothing_behind():
    spirit_level.unregister()
    hooks = [
        hook
        for name in dir(bpy.app.handlers)
        if isinstance(found := getattr(bpy.app.handlers, name), list)
        for hook in found
    ]
    assert not [hook for hook in hooks if "spirit_level" in hook.__module__]
    assert not [name for name in dir(bpy.types) if name.startswith("SPIRIT_LEVEL")]
    assert not hasattr(bpy.context.scene, "spirit_level")
