"""The operators that write files, and the text that they give and take."""

import json
from types import SimpleNamespace

import bpy
import pytest
from command_line import spirit_level
from numpy.testing import assert_allclose
from scenes import add, configure, select, tile

from spirit_level.addon.operators.base import UsesFile

WRITERS = {
    "flag_overlaps": {},
    "extract_trs": {},
    "benchmark": {"cases": {"TRIANGLE"}, "invoke_count": 1},
}


@pytest.mark.parametrize("name", WRITERS)
def test_an_operator_replaces_only_its_own_kind_of_file(name, tmp_path):
    select(tile("Tile"))
    level, operator = tmp_path / "level.blend", getattr(bpy.ops.spirit_level, name)
    bpy.ops.wm.save_as_mainfile(filepath=str(level))
    saved = level.read_bytes()
    with pytest.raises(RuntimeError, match="is a Blender file"):
        operator(filepath=str(level), **WRITERS[name])
    assert level.read_bytes() == saved
    for _ in range(2):
        assert operator(filepath="//own.json", **WRITERS[name]) == {"FINISHED"}
    for other in WRITERS.keys() - {name}:
        with pytest.raises(RuntimeError, match="not written over it"):
            getattr(bpy.ops.spirit_level, other)(filepath="//own.json", **WRITERS[other])


@pytest.mark.parametrize("part", ["ALL", "TRANSLATION", "ROTATION"])
@pytest.mark.parametrize("convention", ["BLENDER", "UNITY", "GODOT", "UNREAL", "GLTF", "THREEJS"])
def test_the_text_of_one_transform_replaces_that_of_another(convention, part, tmp_path):
    select(add("Empty"))
    path = str(tmp_path / "one.txt")
    bpy.ops.spirit_level.extract_trs(convention="UNREAL", part=part, filepath=path)
    for _ in range(2):
        assert bpy.ops.spirit_level.extract_trs(convention=convention, filepath=path) == {
            "FINISHED"
        }


def test_export_never_replaces_its_scene(tmp_path):
    tile("Tile")
    bpy.ops.wm.save_as_mainfile(filepath=str(level := tmp_path / "level.blend"))
    done = spirit_level("export", level, "-o", level, "--overwrite")
    assert (done.returncode, "is a Blender file" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("typed", "meant"), [("a", "a.json"), ("a.JSON", "a.JSON"), ("a.blend", "a.blend.json")]
)
def test_the_file_browser_adds_the_suffix(typed, meant):
    dialog = SimpleNamespace(filepath=typed, check_existing=True, suffixes=UsesFile.suffixes)
    assert (UsesFile.check(dialog, None), dialog.filepath) == (typed != meant, meant)


def test_each_unreal_field_is_copied_alone(tmp_path):
    select(add("Empty", location=(1, 2, 3), scale=(2, 2, 2)))
    texts = []
    for part in ("TRANSLATION", "ROTATION", "SCALE"):
        bpy.ops.spirit_level.extract_trs(
            convention="UNREAL", part=part, filepath=str(tmp_path / part)
        )
        texts.append((tmp_path / part).read_text().strip())
    assert texts == [
        "(X=100.000000,Y=-200.000000,Z=300.000000)",
        "(Pitch=0.000000,Yaw=0.000000,Roll=0.000000)",
        "(X=2.000000,Y=2.000000,Z=2.000000)",
    ]


def test_unitys_numbers_for_a_camera_say_which_object_they_are_for(capfd):
    select(add("Camera", bpy.data.cameras.new("Camera")))
    bpy.ops.spirit_level.extract_trs(convention="UNITY")
    assert "holds the Camera" in capfd.readouterr().out


THREE_OBJECT = {
    "metadata": {"type": "Object"},
    "object": {
        "uuid": "a",
        "children": [{"uuid": "b", "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 9, 9, 9, 1]}],
        "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 1, 2, 3, 1],
    },
}
KEPT_TURN, KEPT_SIZE = (0, 0, 1), (2, 3, 4)


@pytest.mark.parametrize(
    ("text", "options", "location", "rotation", "scale"),
    [
        (
            "Begin Actor Class=A\nBegin Object\nRelativeLocation=(X=100,Y=0,Z=0)\nEnd Object\nEnd Actor",
            {},
            (1, 0, 0),
            (0, 0, 0),
            (1, 1, 1),
        ),
        ("Begin Actor Class=A\nEnd Actor", {}, (0, 0, 0), (0, 0, 0), (1, 1, 1)),
        ("RelativeLocation=(X=100,Y=0,Z=0)", {}, (1, 0, 0), KEPT_TURN, KEPT_SIZE),
        ("Transform3D(Basis.IDENTITY, Vector3(1, 2, 3))", {}, (1, -3, 2), (0, 0, 0), (1, 1, 1)),
        ("var t = Transform3D(Basis(), Vector3.UP)", {}, (0, 0, 1), (0, 0, 0), (1, 1, 1)),
        ("Basis(0, 0, 2, 0, 2, 0, -2, 0, 0)", {}, (7, 8, 9), (0, 0, 1.5708), (2, 2, 2)),
        (
            "Basis(Vector3(0, 0, -2), Vector3(0, 2, 0), Vector3(2, 0, 0))",
            {},
            (7, 8, 9),
            (0, 0, 1.5708),
            (2, 2, 2),
        ),
        ("propertyPath: m_LocalScale.x\n value: 5", {}, (7, 8, 9), KEPT_TURN, (5, 3, 4)),
        ("propertyPath: m_LocalPosition.y\n value: 5", {}, (7, 8, 5), KEPT_TURN, KEPT_SIZE),
        (json.dumps(THREE_OBJECT, indent=1), {}, (1, -3, 2), (0, 0, 0), (1, 1, 1)),
        (
            "(1,000.5, 2, 3)",
            {"convention": "BLENDER", "part": "TRANSLATION"},
            (1000.5, 2, 3),
            KEPT_TURN,
            KEPT_SIZE,
        ),
        (
            "X=1,200 Y=300.5 Z=50.25",
            {"part": "TRANSLATION"},
            (12, -3.005, 0.5025),
            KEPT_TURN,
            KEPT_SIZE,
        ),
        (
            "X=1,200 Y=300,500 Z=0,250",
            {"part": "TRANSLATION"},
            (0.012, -3.005, 0.0025),
            KEPT_TURN,
            KEPT_SIZE,
        ),
    ],
)
def test_pasted_forms(text, options, location, rotation, scale):
    select(
        obj := configure(
            add("Empty"), location=(7, 8, 9), rotation_euler=KEPT_TURN, scale=KEPT_SIZE
        )
    )
    bpy.ops.spirit_level.apply_trs(text=text, **options)
    assert_allclose(
        [obj.location, obj.rotation_euler, obj.scale], [location, rotation, scale], atol=1e-4
    )


@pytest.mark.parametrize("text", ["(1,000, 2, 3)", "X=1,200 Y=300 Z=50", "(1,000.5,2,3)"])
def test_commas_that_could_be_thousands_are_refused(text):
    select(add("Empty"))
    convention = "UNREAL" if "=" in text else "BLENDER"
    with pytest.raises(RuntimeError, match="thousands"):
        bpy.ops.spirit_level.apply_trs(text=text, convention=convention, part="TRANSLATION")


def test_a_transform_inside_a_calculation_is_refused():
    select(add("Empty"))
    with pytest.raises(RuntimeError, match="calculation"):
        bpy.ops.spirit_level.apply_trs(text="Transform3D(Basis(), Vector3.UP).scaled(Vector3.ONE)")
