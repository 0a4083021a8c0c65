"""Edits run in steps. Blender updates the scene between any two, and Esc can come at any."""

from itertools import count, islice

import bpy
import pytest
from busy_scene import busy_scene
from exactness import NORMAL, POINT
from scenes import MIRROR, cube, everything, faults_of, key, modifier, reflect, repair_faults

from spirit_level.addon.derived.leftovers import delete_leftovers
from spirit_level.addon.mirror import verify
from spirit_level.addon.mirror.reflect import reflect_in_steps
from spirit_level.addon.mirror.repair import repair_in_steps
from spirit_level.addon.write.unkeyed import update_keeping_unkeyed
from spirit_level.core.progress import finish

EDITS = {
    "reflect": lambda: reflect_in_steps(bpy.context.selected_objects, NORMAL, POINT),
    "duplicate": lambda: reflect_in_steps(
        bpy.context.selected_objects, NORMAL, POINT, duplicate=True
    ),
    "repair": lambda: repair_in_steps(bpy.context.selected_objects),
    "clean up": delete_leftovers,
}


def scene_with_leftovers_and_unkeyed_changes():
    busy_scene()
    bpy.data.objects.remove(bpy.data.objects["A"])
    bpy.data.objects["Lift"].location.x += 5
    cube("Plain").select_set(True)
    bpy.context.view_layer.update()


def pausing(steps):
    for share in steps:
        update_keeping_unkeyed()
        bpy.context.view_layer.update()
        yield share


@pytest.mark.parametrize("edit", EDITS)
def test_stopping_at_any_step_changes_nothing(edit):
    scene_with_leftovers_and_unkeyed_changes()
    state = everything()
    for stop in count(1):
        steps = EDITS[edit]()
        shares = list(islice(pausing(steps), stop))
        if len(shares) < stop:
            break
        steps.close()
        assert everything() == state, stop
    assert everything() != state
    assert len(shares) >= 3
    assert shares == pytest.approx(sorted(shares))
    assert 0 <= shares[0] < shares[-1] <= 1


@pytest.mark.parametrize("edit", EDITS)
def test_pauses_change_no_result(edit):
    results = []
    for run in (finish, lambda steps: list(pausing(steps))):
        bpy.ops.wm.read_homefile(use_empty=True)
        scene_with_leftovers_and_unkeyed_changes()
        run(EDITS[edit]())
        results.append(everything() | {"records": None})
    assert results[0] == results[1]


def odd_meshes():
    """Each differs from a plain one in one way."""
    plain = cube("Plain")
    oddities = [
        {"rotation_mode": "ZXY"},
        {"rotation_mode": "QUATERNION", "rotation_quaternion": (1, 2, 3, 4)},
        {"scale": (-1, 2, 3)},
        {"scale": (-1, -2, 3)},
        {"delta_location": (0, 0, 1)},
        {"delta_rotation_euler": (0, 1, 0)},
        {"delta_scale": (-1, 1, 1)},
        {"parent": plain},
    ]
    return [plain, *(cube(f"Odd{i}", plain.data, **odd) for i, odd in enumerate(oddities))]


def test_meshes_that_are_moved_in_bulk_and_singly_go_on_sharing_their_data():
    objects, stays = odd_meshes(), cube("Stays")
    names = {obj.name for obj in objects}
    assert faults_of(lambda: reflect(*objects), names, MIRROR) == {}
    mirrored = {obj.name for obj in objects if obj.data == objects[0].data}
    assert (names - mirrored, stays.data.users) == ({"Odd2", "Odd6"}, 1)


def test_repair_looks_only_at_what_it_could_disturb(monkeypatch):
    sound, wall, cutter = cube("Sound"), cube("Wall"), cube("Cutter", scale=(-1, 1, 1))
    key(modifier(sound, "ARRAY"), "count", {1: 2, 9: 4})
    modifier(wall, "MIRROR", mirror_object=cutter)
    seen, looks_on = set(), verify.looks_on

    def spying(stage, objects, *others):
        seen.update(objects)
        return looks_on(stage, objects, *others)

    monkeypatch.setattr(verify, "looks_on", spying)
    mesh = sound.data
    assert repair_faults(sound, wall, cutter) == {}
    assert (seen, sound.data) == ({wall}, mesh)
