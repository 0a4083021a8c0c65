import shutil
import subprocess
import sys

import bpy
import pytest
from command_line import checked, overlapping, spirit_level
from exactness import NORMAL, POINT, open_and_select_all
from scenes import block, configure, cube, link_from_library, mesh_of, tile
from shared_data import SCENES, data_path
from world_geometry import fault, mirror_matrix, snapshot

from spirit_level.core import read_level


def save(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True)
    return path


def test_saved_settings_hold_unless_flags_override_them(tmp_path):
    configure(bpy.context.scene.spirit_level, plane="XZ", colliders="ALL")
    (
        block("A"),
        block("B", location=(0.5, 5, 0)),
        block("Rug", location=(9, 0, 0)),
        block("Mat", location=(9, 0, 0)),
    )
    bpy.ops.spirit_level.accept_pair(first="Rug", second="Mat")
    path = save(tmp_path / "level.BLEND")
    status, (file,) = checked(path)
    assert (status, overlapping(file)) == (1, [["A", "B"]])
    assert checked(path, "--plane", "xy")[0] == 0
    status, (file,) = checked(path, "--colliders", "marked")
    assert (file["colliders"], file["not_checked"]["overlap"]) == (0, "it has no colliders")


def test_a_script_that_registers_the_package_exits_cleanly():
    script = (
        "import bpy, spirit_level; spirit_level.register(); bpy.ops.spirit_level.reflect(); exit(7)"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 7


def test_every_real_scene_is_checked_in_one_run():
    files = checked(data_path("scenes"), "--ignore", "flicker")[1]
    assert len(files) == len(SCENES)
    assert [file["path"] for file in files if "error" in file] == []
    # Its one marker, "Terrain_col", is on an empty, where Godot makes no shape.
    assert files[-1]["not_checked"]["overlap"] == "it has no colliders"
    assert sum(finding["code"] == "sheared" for finding in files[-1]["findings"]) == 54
    assert sum(finding["code"] == "mirrored" for finding in files[1]["findings"]) >= 6


@pytest.mark.parametrize(
    "scene", ["scifi_level.blend", "johnny_smiter_level.blend", "OrientationTest.glb"]
)
def test_an_exported_list_gives_the_overlaps_of_its_scene(tmp_path, scene):
    path, flags = (
        data_path(f"scenes/{scene}"),
        ("--colliders", "all", "--plane", "xz", "--all-pairs"),
    )
    spirit_level("export", path, "-o", tmp_path / "list.json", *flags)
    from_scene, from_list = checked(path, tmp_path / "list.json", *flags)[1]
    assert overlapping(from_list) == overlapping(from_scene) != []


@pytest.mark.parametrize("suffix", [".blend", ".glb", ".gltf"])
def test_reflect_writes_the_mirror_image(tmp_path, suffix):
    source, output = data_path("scenes/OrientationTest.glb"), tmp_path / "out" / f"mirrored{suffix}"
    done = spirit_level("reflect", source, "--normal", *NORMAL, "--point", *POINT, "-o", output)
    assert (done.returncode, done.stdout, done.stderr) == (
        0,
        f"Reflected 13 objects, and wrote {output}\n",
        "",
    )
    assert {path.stem for path in output.parent.iterdir()} == {"mirrored"}
    open_and_select_all(source)
    before = snapshot()
    open_and_select_all(output)
    after, mirror = snapshot(), mirror_matrix(NORMAL, POINT)
    assert not any(
        fault(seen, after[name], mirror, any_split=True) for name, seen in before.items()
    )


def test_a_side_on_level_is_exported_from_the_side(tmp_path):
    for number, height in enumerate((0, 0, 2, 4)):
        block(f"Ledge{number}-col", location=(3 * number, 0, height))
    spirit_level("export", save(tmp_path / "level.blend"), "-o", tmp_path / "list.json")
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "level.glb"))
    spirit_level("export", tmp_path / "level.glb", "-o", tmp_path / "gltf.json")
    for name in ("list.json", "gltf.json"):
        boxes = sorted(collider.shape.bounds for collider in read_level(tmp_path / name).colliders)
        assert [(box[1] + box[3]) / 2 for box in boxes] == pytest.approx([0, 0, 2, 4], abs=1e-5)


def test_all_pairs_holds_for_a_scene_as_for_its_export(tmp_path):
    crate = block("Crate")
    for name, x in (("UCX_Crate_01", 0), ("UCX_Crate_02", 0.25)):
        block(name, location=(x, 0, 0)).parent = crate
    paths = save(tmp_path / "level.blend"), tmp_path / "level.glb"
    bpy.ops.export_scene.gltf(filepath=str(paths[1]))
    assert [overlapping(file) for file in checked(*paths, "-j1")[1]] == [[], []]
    pair = [["UCX_Crate_01", "UCX_Crate_02"]]
    assert [overlapping(file) for file in checked(*paths, "-j1", "--all-pairs")[1]] == [pair, pair]


def test_reflect_can_duplicate_a_part(tmp_path):
    tile("Wing.L", -2), tile("Hall")
    path = save(tmp_path / "level.blend")
    spirit_level(
        "reflect",
        path,
        "--normal",
        "-1e0",
        0,
        0,
        "--duplicate",
        "--select",
        "*.L",
        "-o",
        tmp_path / "whole.blend",
    )
    open_and_select_all(tmp_path / "whole.blend")
    assert {obj.name: obj.location.x for obj in bpy.data.objects} == {
        "Hall": 0,
        "Wing.L": -2,
        "Wing.R": 2,
    }


def test_repair_overwrites_its_input_only_when_asked(tmp_path):
    path = shutil.copyfile(data_path("scenes/NegativeScaleTest.glb"), tmp_path / "scene.glb")
    before = path.read_bytes()
    assert (spirit_level("repair", path, "-o", path).returncode, path.read_bytes()) == (2, before)
    assert checked(path, "--ignore", "overlap")[0] == 1
    assert spirit_level("repair", path, "-o", path, "--overwrite").returncode == 0
    assert checked(path, "--ignore", "overlap")[0] == 0


def test_unreadable_files_get_one_line_each_and_the_rest_are_checked(tmp_path):
    tile("A")
    good = save(tmp_path / "good.blend")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "plain.blend"), copy=True, compress=False)
    whole = (tmp_path / "plain.blend").read_bytes()
    digits = "{}{:02}".format(*bpy.app.version).encode()
    broken = {
        "empty.blend": b"",
        "cut.blend": whole[: len(whole) // 2],
        "noise.blend": b"not a scene",
        "future.blend": whole[:20].replace(digits, b"909") + whole[20:],
        "cut.glb": data_path("scenes/OrientationTest.glb").read_bytes()[:20_000],
        "wrong.gltf": b"[1, 2]",
    }
    for name, content in broken.items():
        (tmp_path / name).write_bytes(content)
    cube("Linked", link_from_library(tmp_path, mesh_of([(0, 0, 0)]), "meshes"))
    save(tmp_path / "orphan.blend")
    (tmp_path / "library.blend").unlink()
    names = [*broken, "orphan.blend", "absent.blend"]
    done = spirit_level("check", "-j1", *(tmp_path / name for name in names), good)
    assert (done.returncode, "Checked 1 file with 1 collider: no errors" in done.stdout) == (
        2,
        True,
    )
    for name, line in zip(names, done.stderr.splitlines(), strict=True):
        assert name in line
        assert ";" in line, "a remedy follows the cause"


def test_scripts_in_a_file_never_run_and_preferences_are_left_alone(tmp_path):
    marker, home = tmp_path / "ran", tmp_path / "preferences"
    script = configure(bpy.data.texts.new("start.py"), use_module=True)
    script.write(f"open({str(marker)!r}, 'w')")
    tile("A").driver_add("location", 0).driver.expression = f"bool(open({str(marker)!r}, 'w'))"
    home.mkdir()
    status, (file,) = checked(save(tmp_path / "level.blend"), BLENDER_USER_RESOURCES=str(home))
    assert (status, marker.exists(), [path for path in home.rglob("*") if path.is_file()]) == (
        0,
        False,
        [],
    )
    assert "scripts are not run" in file["warnings"][0]
