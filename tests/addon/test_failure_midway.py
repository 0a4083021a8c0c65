"""A failure at any step of an edit, its clean-up included, changes nothing."""

import bpy
import pytest
from scenes import (
    ACROSS_X,
    OBLIQUE,
    add,
    collection,
    cube,
    everything,
    instancer,
    key,
    modifier,
    nodes,
    reflect,
    select,
)

from spirit_level.addon.write.journal import Journal

STEPS = ("set", "made", "link", "discard", "commit")


def busy_scene():
    """It has been reflected once, so that the next edit has copies to give up and delete."""
    content = collection("Prefab", linked=False)
    rock = cube("Rock", into=content)
    loose, wall, lift, scatter = (
        cube("Loose", rock.data),
        cube("Wall"),
        cube("Lift"),
        cube("Scatter"),
    )
    modifier(wall, "MIRROR", mirror_object=add("Pivot", location=(1, 2, 3)))
    key(lift, "location", {1: 0, 9: 3}, index=0)
    nodes(scatter, "GeometryNodeTransform")[0].inputs["Translation"].default_value = (1, 0, 0)
    cube("Child", parent=cube("Parent", scale=(-2, 1, 1)))
    select(loose)
    bpy.ops.rigidbody.object_add(type="PASSIVE")
    bpy.ops.spirit_level.accept_pair(first="Loose", second="Wall")
    chosen = instancer("A", content), loose, wall, lift, scatter
    reflect(*chosen, **ACROSS_X)
    select(*chosen, bpy.data.objects["Parent"])
    bpy.context.scene.frame_set(1)


def paste_with_auto_keys():
    bpy.context.scene.tool_settings.use_keyframe_insert_auto = True
    return bpy.ops.spirit_level.apply_trs(text='{"translation": [1, 2, 3], "scale": [2, 2, 2]}')


EDITS = {
    "reflect back": lambda: bpy.ops.spirit_level.reflect(**ACROSS_X),
    "reflect on": lambda: bpy.ops.spirit_level.reflect(**OBLIQUE),
    "duplicate": lambda: bpy.ops.spirit_level.reflect(**ACROSS_X, duplicate=True),
    "repair": lambda: bpy.ops.spirit_level.repair_transforms(),
    "paste": paste_with_auto_keys,
}


@pytest.mark.parametrize("edit", EDITS)
def test_a_failure_at_each_step_changes_nothing(edit, monkeypatch):
    busy_scene()
    state, countdown = everything(), [0]

    def failing(step):
        def run(*arguments):
            countdown[0] -= 1
            # Once it has committed, the edit is done.
            result = None if countdown[0] == 0 and step.__name__ == "commit" else step(*arguments)
            if countdown[0] == 0:
                raise MemoryError
            return result

        return run

    for name in STEPS:
        monkeypatch.setattr(Journal, name, failing(getattr(Journal, name)))
    for steps in range(1, 1000):
        countdown[0] = steps
        try:
            status = EDITS[edit]()
            break
        except RuntimeError as error:
            assert "MemoryError" in str(error)
            assert everything() == state, steps
    assert status == {"FINISHED"}
    assert steps > 8
