"""Steps in Blender's scenes, side-on and in 3D."""

import bpy
import pytest
from command_line import checked
from scenes import add, block, configure, flag, mesh_of, primitive, tile

from spirit_level.addon.check.live import monitor

LIP = 0.003


@pytest.fixture(autouse=True)
def rule(empty_file):
    settings = bpy.context.scene.spirit_level
    return configure(settings, find_steps=True, step_height=0.01, space="SOLID", colliders="ALL")


def steps(tmp_path, **options):
    findings = flag(tmp_path, **options)["findings"]
    assert {finding["code"] for finding in findings} <= {"step", "mirrored"}
    return {tuple(f["objects"]): f["height"] for f in findings if f["code"] == "step"}


def seat(name, **values):
    """A concave mesh: a unit block, with a back that rises from its top along +Y."""
    side = [(-0.5, -0.5), (0.5, -0.5), (0.5, 1.5), (0.25, 1.5), (0.25, 0.5), (-0.5, 0.5)]
    walls = [(i, (i + 1) % 6, (i + 1) % 6 + 6, i + 6) for i in range(6)]
    points = [(x, y, z) for x in (-0.5, 0.5) for y, z in side]
    return add(name, mesh_of(points, [range(5, -1, -1), range(6, 12), *walls]), **values)


@pytest.mark.parametrize("make", [block, seat])
@pytest.mark.parametrize(
    "view",
    [{}, {"plane": "XZ"}, {"space": "FLAT", "plane": "XZ"}],
    ids=["3D", "3D on XZ", "side-on"],
)
def test_only_the_low_ledge_of_a_row_is_a_step(make, view, tmp_path):
    for x, z in enumerate((0, 0, LIP, 0.25)):
        make("ABCD"[x], location=(300 + x, 20, 5 + z))
    assert steps(tmp_path, **view) == {("B", "C"): pytest.approx(LIP, abs=1e-6)}


@pytest.mark.parametrize("make", [block, seat])
def test_a_turned_and_mirrored_pair_has_its_step(make, tmp_path):
    root = add("Root", location=(9, 4, 2), rotation_euler=(0.2, 0.1, 0.7))
    root.spirit_level.shape = "NONE"
    make("A", parent=root)
    make("B", parent=root, location=(1, 0, LIP), scale=(-1, 1, 1))
    assert steps(tmp_path) == {("A", "B"): pytest.approx(LIP, abs=1e-5)}


@pytest.mark.parametrize("flip", [1, -1])
def test_a_mat_on_a_plane_is_a_step_whichever_way_the_plane_faces(flip, tmp_path):
    tile("Ground", size=10, rotation_euler=(0 if flip > 0 else 3.14159265, 0, 0))
    block("Mat", location=(0, 0, LIP / 2), scale=(1, 1, LIP))
    primitive("uv_sphere", "USP_Ball", location=(3, 3, 1))
    assert steps(tmp_path) == {("Ground", "Mat"): pytest.approx(LIP, abs=1e-5)}


def test_blocks_that_meet_at_a_corner_or_not_at_all_have_no_step(tmp_path):
    block("A"), block("Corner", location=(1, 1, LIP)), block("Apart", location=(-1.002, 0, LIP))
    assert steps(tmp_path) == {}


def test_live_follows_a_wall_that_buries_a_step_and_leaves_again(rule):
    block("A"), block("B", location=(1, 0, LIP))
    wall = block("Wall", location=(5, 0, 1))
    rule.live = True
    for x, expected in ((5, [("A", "B")]), (0, []), (-1, [("A", "B")])):
        wall.location.x = x
        bpy.context.view_layer.update()
        monitor.refresh()
        assert [finding.objects for finding in monitor.level.findings()] == expected


def test_a_step_is_accepted_like_an_overlap_and_the_rule_can_be_switched_off(rule, tmp_path):
    for x, z in enumerate((0, LIP, 0)):
        block("ABC"[x], location=(x, 0, z))
    assert len(steps(tmp_path)) == 2
    assert bpy.ops.spirit_level.accept_pair() == {"FINISHED"}
    assert steps(tmp_path).keys() == {("B", "C")}
    rule.find_steps = False
    assert steps(tmp_path) == {}


def test_the_flag_finds_steps_in_a_scene_saved_without_the_rule(rule, tmp_path):
    block("A"), block("B", location=(1, 0, LIP))
    rule.find_steps = False
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    status, (report,) = checked(tmp_path / "level.blend", "--steps", 0.01)
    assert (status, [finding["code"] for finding in report["findings"]]) == (1, ["step"])
