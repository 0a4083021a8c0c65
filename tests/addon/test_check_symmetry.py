"""Check Symmetry and its fixes, on levels that Symmetrize did not make."""

import json

import bpy
import numpy as np
import pytest
from scenes import add, block, collection, cube, everything, instancer, key, mesh_of, modifier
from symmetric_levels import MIRROR, asymmetries, asymmetry, symmetrize

from spirit_level.addon.check.results import activate, latest
from spirit_level.cli import main


def run(*arguments):
    return main(list(arguments))


def summary(tmp_path, **options):
    return [(f["kind"], *f["objects"]) for f in asymmetries(tmp_path, **options)]


@pytest.fixture
def pair():
    """Mirrored by a negative scale, under names that say nothing."""
    left = cube("A", location=(-4, 1, 0), rotation_euler=(0.1, 0.2, 0.3), scale=(1, 2, 1))
    right = cube("B", location=(4, 1, 0), rotation_euler=(0.1, -0.2, -0.3), scale=(-1, 2, 1))
    return left, right


def dent(obj):
    obj.data.vertices[7].co.z -= 0.05


FAULTS = {
    "nudge": (lambda o: setattr(o.location, "y", 1.05), "offset", "are off by 0.05"),
    "turn": (lambda o: setattr(o.rotation_euler, "z", 0.1), "offset", "turned differently"),
    "scale": (lambda o: setattr(o.scale, "z", 1.2), "shape", "shaped differently"),
    "dent": (dent, "shape", "shaped differently"),
    "bevel": (lambda o: modifier(o, "BEVEL"), "shape", "shaped differently"),
}


@pytest.mark.parametrize("swap", [False, True])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_found_and_either_side_can_follow(pair, tmp_path, fault, swap):
    spoil, kind, words = FAULTS[fault]
    assert asymmetries(tmp_path) == []
    spoil(pair[1])
    (finding,) = asymmetries(tmp_path)
    assert (finding["code"], finding["kind"], finding["objects"]) == (
        "asymmetric",
        kind,
        ["A", "B"],
    )
    assert words in finding["message"]
    leader = pair[swap]
    before = everything()[leader.name]
    activate(0)
    assert np.mean(latest.ghost, axis=0)[0] > 2
    assert bpy.ops.spirit_level.fix_asymmetry(swap=swap) == {"FINISHED"}
    assert latest.findings == []
    assert asymmetry(**MIRROR) < 1e-3
    assert everything()[leader.name] == before
    assert set(bpy.data.objects) == set(pair)


@pytest.mark.parametrize(
    ("swap", "names"), [(False, ["Blue Base", "Red Base", "Wall"]), (True, ["Wall"])]
)
def test_an_object_with_no_counterpart_gets_one_or_goes(tmp_path, swap, names):
    cube("Red Base"), block("Wall")
    assert summary(tmp_path) == [("missing", "Red Base")]
    activate(0)
    bpy.ops.spirit_level.fix_asymmetry(swap=swap)
    assert (sorted(bpy.data.objects.keys()), latest.findings) == (names, [])
    assert asymmetry(**MIRROR) < 1e-3


@pytest.mark.parametrize("swap", [False, True])
def test_with_three_parts_one_fix_is_enough(tmp_path, swap):
    options = {"symmetry": "ROTATION", "count": 3}
    cube("Crate", into=collection("Half"))
    symmetrize(**options)
    bpy.data.objects["Crate_1"].location.z += 0.05
    asymmetries(tmp_path, **options), activate(0)
    bpy.ops.spirit_level.fix_asymmetry(swap=swap)
    symmetrize()
    assert (asymmetries(tmp_path, **options), latest.notes) == ([], [])
    assert bpy.data.objects["Crate"].location.z == pytest.approx(-2 + 0.05 * swap)


@pytest.mark.parametrize("normal", [(1, 0, 0), (2, 1, 0)])
@pytest.mark.parametrize("step", [(0, 0, 0.05), (1.6, -0.8, 0), (-1.6, 0.8, 0), (0.3, 0.9, 0)])
def test_a_finding_names_the_source_before_its_copy(tmp_path, normal, step):
    cube("Red Crate", into=collection("Half"))
    symmetrize(normal=normal)
    bpy.data.objects["Blue Crate"].delta_location = step
    assert summary(tmp_path) == [("offset", "Red Crate", "Blue Crate")]


def test_a_bridge_off_the_middle_is_centered(tmp_path):
    bridge = block("Bridge", location=(0.05, 3, 0), scale=(6, 1, 1))
    (finding,) = asymmetries(tmp_path)
    assert (finding["objects"], finding["distance"]) == (["Bridge"], pytest.approx(0.05))
    activate(0)
    bpy.ops.spirit_level.fix_asymmetry()
    assert bridge.location[:] == pytest.approx((0, 3, 0), abs=1e-6)


def test_a_fix_refuses_old_news_and_keyed_objects(pair, tmp_path):
    bpy.data.objects.remove(pair[1])
    asymmetries(tmp_path), activate(0)
    right = cube("C", location=(4, 1.05, 0), rotation_euler=(0.1, -0.2, -0.3), scale=(-1, 2, 1))
    with pytest.raises(RuntimeError, match="out of date"):
        bpy.ops.spirit_level.fix_asymmetry(swap=True)
    key(right, "location", {1: right.location[:]})
    activate(0)
    with pytest.raises(RuntimeError, match="moved by keys"):
        bpy.ops.spirit_level.fix_asymmetry()


@pytest.mark.parametrize("deleted", [False, True])
def test_a_fix_of_a_copy_is_not_doubled_or_undone_by_the_next_update(tmp_path, deleted):
    half = collection("Half")
    crate, _ = cube("Crate", into=half), cube("Wall", into=half, location=(-9, 0, 0))
    symmetrize()
    copy = bpy.data.objects["Crate.001"]
    bpy.data.objects.remove(copy) if deleted else dent(copy)
    asymmetries(tmp_path), activate(0)
    bpy.ops.spirit_level.fix_asymmetry()
    crate.data.vertices[0].co.y -= 0.2
    symmetrize()
    assert (len(bpy.data.objects), asymmetries(tmp_path)) == (4, [])


def test_geometry_counts_and_not_how_it_was_made(tmp_path):
    prefab = collection("Prefab", linked=False)
    part = cube("Part", into=prefab, location=(0, 0, 0), rotation_euler=(0, 0, 0), scale=(1, 1, 1))
    instancer("Instance", prefab, location=(-4, 0, 0))
    add("Real", part.data, location=(4, 0, 0), scale=(-1, 1, 1)).hide_viewport = True
    modifier(cube("Both", location=(0, 9, 0), rotation_euler=(0, 0, 0)), "MIRROR")
    block("Plain", location=(-4, 5, 0))
    modifier(block("Cut", location=(4, 5, 0)), "SUBSURF", subdivision_type="SIMPLE")
    bpy.data.objects["Cut"].hide_viewport = True
    add("Sun", bpy.data.lights.new("Sun", "SUN"), location=(3, 0, 0))
    assert summary(tmp_path) == []


def test_a_hollow_face_matches_its_pieces(tmp_path):
    corners = [(0, 0, 0), (4, 0, 0), (4, 1, 0), (1, 1, 0), (1, 4, 0), (0, 4, 0)]
    add("Whole", mesh_of(corners, [range(6)]), location=(2, 0, 0))
    add(
        "Cut", mesh_of(corners, [(0, 1, 2, 3), (0, 3, 4, 5)]), location=(-2, 0, 0), scale=(-1, 1, 1)
    )
    assert summary(tmp_path) == []


def test_a_hole_a_double_and_a_lamps_aim_are_found(tmp_path):
    block("A", location=(-4, 0, 0))
    box = block("B", location=(4, 0, 0))
    box.data = mesh_of(
        [v.co for v in box.data.vertices], [f.vertices for f in box.data.polygons][1:]
    )
    for name, x in (("C", -4), ("D", 4), ("E", 4)):
        block(name, location=(x, 9, 0))
    for name, x in (("F", -4), ("G", 4)):
        add(
            name, bpy.data.lights.new(name, "SPOT"), location=(x, 20, 0), rotation_euler=(0, 0.2, 0)
        )
    assert summary(tmp_path) == [("shape", "A", "B"), ("missing", "E"), ("offset", "F", "G")]


def test_the_tolerance_decides_also_far_from_the_origin(tmp_path):
    block("A", location=(2996, 0, 0))
    block("B", location=(3004, 0.02, 0))
    assert summary(tmp_path, point=(3000, 0, 0), tolerance=0.03) == []
    assert summary(tmp_path, point=(3000, 0, 0), tolerance=0.01) == [("offset", "A", "B")]


def test_the_command_line_builds_updates_and_gates(tmp_path):
    cube("Red Crate", into=collection("Half"))
    half, whole, baseline = (
        str(tmp_path / name) for name in ("half.blend", "whole.blend", "known.json")
    )
    bpy.ops.wm.save_as_mainfile(filepath=half)
    turned = ("--rotation", "3", "--point", "1", "0", "0")
    assert run("check", half, *turned) == 1
    assert run("check", half, *turned, "--write-baseline", baseline) == 0
    assert run("check", half, *turned, "--baseline", baseline) == 0
    assert run("symmetrize", half, "-o", whole) == 2
    assert run("symmetrize", half, "--collection", "Half", *turned, "-o", whole) == 0
    bpy.ops.wm.open_mainfile(filepath=whole)
    bpy.data.objects["Red Crate"].location.z += 0.05
    bpy.ops.wm.save_as_mainfile(filepath=whole)
    assert (
        run("check", whole, *turned, "--format", "json", "-o", str(tmp_path / "report.json")) == 1
    )
    report = json.loads((tmp_path / "report.json").read_text(encoding="utf-8"))
    assert [f["objects"] for f in report["files"][0]["findings"]] == [["Red Crate_1", "Red Crate"]]
    assert "out of date" in report["files"][0]["findings"][0]["message"]
    assert run("check", whole) == 1
    assert run("symmetrize", whole, "-o", whole, "--overwrite") == 0
    assert run("check", whole, *turned) == 0
    glb, both = str(tmp_path / "half.glb"), str(tmp_path / "whole.glb")
    assert run("repair", half, "-o", glb) == 0
    assert run("symmetrize", glb, "--mirror", "0", "1", "0", "-o", both) == 0
    assert [run("check", path, "--mirror", "0", "1", "0") for path in (glb, both)] == [1, 0]
