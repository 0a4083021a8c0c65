"""A failure at any step of an edit, its clean-up included, changes nothing."""

import bpy
import pytest
from busy_scene import busy_scene
from scenes import ACROSS_X, OBLIQUE, everything

from spirit_level.addon.write.journal import Journal

STEPS = ("set", "made", "link", "discard", "commit")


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
