"""Scene files under the flags that every kind of level shares, and paths in scripts."""

import warnings

import bpy
import pytest
from command_line import checked, overlapping, spirit_level, write_list
from editor_files import write
from scenes import block, select


def save(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True)
    return path


def test_steps_and_layers_apply_to_a_scene(tmp_path):
    (
        block("Low-col"),
        block("High-col", location=(1, 0.02, 0)),
        block("Floor-col", location=(9, 0, 0)),
    )
    select(block("Coin-col", location=(9.5, 0, 0)))
    bpy.ops.spirit_level.add_layer(name="Pickups")
    bpy.ops.spirit_level.assign_layer(layer="Pickups")
    path = save(tmp_path / "level.blend")
    assert overlapping(checked(path)[1][0]) == [["Coin-col", "Floor-col"]]
    status, (file,) = checked(path, "--steps", 0.05, "--layers", "Default", "--plane", "xy")
    assert (status, file["colliders"]) == (1, 3)
    assert [(f["code"], f["height"]) for f in file["findings"]] == [("step", pytest.approx(0.02))]


def test_several_processes_give_the_same_report_of_a_godot_project(tmp_path):
    write(tmp_path / "project.godot", "")
    write_list(tmp_path / "list.json", ("A", 0), ("B", 0.5))
    block("Art", location=(9, 0, 0))
    save(tmp_path / "model.blend")
    block("A-col"), block("B-col", location=(0.5, 0, 0.5))
    save(tmp_path / "level.blend")
    alone, shared = (
        spirit_level("check", ".", "--space", "solid", "-j", n, "--svg", f"{n}.svg", cwd=tmp_path)
        for n in (1, 2)
    )
    assert (alone.returncode, alone.stdout, alone.stderr) == (1, shared.stdout, shared.stderr)
    assert "Checked 3 files with 4 colliders (1 has none): 1 error, " in alone.stdout
    assert (tmp_path / "1.svg").read_text() == (tmp_path / "2.svg").read_text()


@pytest.mark.parametrize("name", ["flag_overlaps", "export_colliders", "extract_trs"])
def test_a_path_relative_to_the_blend_file_draws_no_warning(name, tmp_path, capfd):
    select(block("Wall-col"))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    with warnings.catch_warnings(record=True, action="always") as caught:
        assert getattr(bpy.ops.spirit_level, name)(filepath="//x.json") == {"FINISHED"}
    assert ((tmp_path / "x.json").exists(), caught) == (True, [])
    assert "relative" not in "".join(capfd.readouterr())
