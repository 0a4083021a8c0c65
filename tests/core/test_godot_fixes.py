"""Which fixes of a Godot scene are safe, and the text that they give."""

import numpy as np
import pytest
from godot_edits import add_player
from godot_samples import Text, transform

from spirit_level.core import read_level
from spirit_level.core.formats.godot.edit.fixes import fixable, fixed_text
from spirit_level.core.formats.project import Project
from spirit_level.core.scene.changes import Delete, Fix, Unscale


def room(names=("Crate", "Crate2"), kind="Box"):
    text = Text()
    text.node("Room", "Node3D")
    shape = text.resource(f"{kind}Shape3D")
    for name in names:
        text.node(name, "StaticBody3D", transform=transform(np.diag([2, 1, 1])))
        text.node(f"{name}/Lid", "CollisionShape3D", shape=shape)
    return text


def world(folder, inherits=False):
    """A scene that uses the room, and the way to the room's nodes in it."""
    text = Text()
    if not inherits:
        text.node("World", "Node3D")
    text.node("Inner", scene="room.tscn")
    return text, "" if inherits else "Inner/"


def outcome(text, folder, change):
    """The new text, or None if the fix of `Crate2` is refused."""
    (folder / "project.godot").touch()
    path = text.save(folder / "room.tscn")
    (node,) = (node for node in read_level(path).tree.nodes if node.name == "Crate2")
    fixes = [Fix("", (change(node),), True)]
    new, done = fixed_text(path, fixes, Project())
    assert fixable(path, fixes, Project()) == done
    assert done or new == path.read_text()
    return new if done else None


def test_a_duplicate_that_nothing_names_goes_with_all_below_it(tmp_path):
    (tmp_path / "game.gd").write_text('var a = $Crate\nvar Crate2 = "Crate21"\n')
    user, prefix = world(tmp_path)
    user.node(f"{prefix}Crate", visible="false")
    user.node("Crate2", "Node3D", friend='NodePath(".")')
    user.save(tmp_path / "world.tscn")
    assert outcome(room(), tmp_path, Delete) == room(["Crate"]).save(tmp_path / "x.txt").read_text()


@pytest.mark.parametrize(
    "section",
    [
        '[connection signal="ready" from="Crate2/Lid" to="." method="go"]',
        '[connection signal="ready" from="." to="Crate2" method="go"]',
        '[node name="N" type="Node" parent="."]\nall = {"a": NodePath("../Crate2/Lid:disabled")}',
    ],
)
def test_a_signal_or_a_path_keeps_a_node(section, tmp_path):
    text = room()
    text.nodes.append(section)
    assert outcome(text, tmp_path, Delete) is None


@pytest.mark.parametrize("change", [Delete, Unscale])
def test_an_animation_keeps_a_node(change, tmp_path):
    text = room()
    add_player(text, "Player", [{"type": '"value"', "path": 'NodePath("Crate2:position")'}])
    assert outcome(text, tmp_path, change) is None


@pytest.mark.parametrize(
    "code",
    [
        "$Crate2.hide()",
        'get_node("../Room/Crate2")',
        'get_node("Crate%d" % n)',
        "%Lid",
        'GetNode("Crate" + n)',
        'get_node(str("Crate", n))',
    ],
)
def test_a_script_keeps_a_node(code, tmp_path):
    text = room()
    text.nodes[-1] += "\nunique_name_in_owner = true"
    (tmp_path / ("Game.cs" if "GetNode" in code else "game.gd")).write_text(code)
    assert outcome(text, tmp_path, Delete) is None


@pytest.mark.parametrize("inherits", [False, True])
@pytest.mark.parametrize("use", ["override", "child", "signal", "path", "track", "built-in script"])
def test_a_scene_that_uses_this_one_keeps_a_node(use, inherits, tmp_path):
    user, prefix = world(tmp_path, inherits)
    if use == "override":
        user.node(f"{prefix}Crate2/Lid", disabled="true")
    elif use == "child":
        user.node(f"{prefix}Crate2/Key", "Node3D")
    elif use == "signal":
        user.nodes.append(f'[connection signal="ready" from="{prefix}Crate2" to="." method="go"]')
    elif use == "path":
        user.node("N", "Node", target=f'NodePath("../{prefix}Crate2")')
    elif use == "track":
        add_player(user, "P", [{"type": '"value"', "path": f'NodePath("{prefix}Crate2:visible")'}])
    else:
        user.resource("GDScript", **{"script/source": '"get_node(\\"Crate2\\")"'})
    user.save(tmp_path / "world.tscn")
    assert outcome(room(), tmp_path, Delete) is None


def test_only_scale_that_comes_off_exactly_is_fixed(tmp_path):
    new = outcome(room(), tmp_path, Unscale)
    assert (new.count("Transform3D"), new.count("size = Vector3(2, 1, 1)")) == (1, 1)
    assert outcome(room(kind="Sphere"), tmp_path, Unscale) is None
    user, prefix = world(tmp_path)
    user.node(f"{prefix}Crate2/Lid", shape=user.resource("BoxShape3D"))
    user.save(tmp_path / "world.tscn")
    assert outcome(room(), tmp_path, Unscale) is None
