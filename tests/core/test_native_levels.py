"""Real Tiled maps and Godot scenes, against figures that the editors and a second reader gave."""

import shutil
import subprocess
import sys

import pytest
import shapely
from native_levels import NATIVE_LEVELS, region
from shared_data import ROOT, data_json, data_path

from spirit_level.core import read_level
from spirit_level.core.scene.physics import BodyKind


@pytest.mark.parametrize("name", NATIVE_LEVELS)
def test_a_real_level_gives_the_expected_figures(name):
    expected = data_json("native/expected.json")[name]
    level = read_level(data_path(f"native/{name}"))
    regions = [region(collider.shape) for collider in level.colliders]
    assert (len(regions), level.problems) == (expected["shapes"], [])
    assert len({collider.name for collider in level.colliders}) == len(regions)
    areas = shapely.area(regions)
    assert areas.sum() == pytest.approx(expected["area"], rel=4e-4)
    assert shapely.union_all(regions).area == pytest.approx(expected["union_area"], rel=4e-4)
    assert shapely.total_bounds(regions) == pytest.approx(expected["bounds"], abs=0.02)
    centroid = areas @ shapely.get_coordinates(shapely.centroid(regions)) / areas.sum()
    assert centroid == pytest.approx(expected["centroid"], abs=0.05)
    in_areas = sum(collider.physics.kind is BodyKind.AREA for collider in level.colliders)
    if name.startswith("godot"):  # Tiled itself knows of no areas.
        assert in_areas == expected["by_kind"].get("area", 0)


def test_every_expected_level_is_listed():
    assert sorted(NATIVE_LEVELS) == sorted(data_json("native/expected.json"))


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n")])
def test_files_saved_on_windows_give_the_same_levels(tmp_path, encoding, newline):
    original = data_path("native")
    shutil.copytree(original, tmp_path / "native", copy_function=shutil.copyfile)
    for path in (tmp_path / "native").rglob("*.t*"):
        if path.is_file():
            path.write_text(path.read_text("utf-8"), encoding, newline=newline)
    for name in NATIVE_LEVELS:
        saved, clean = read_level(tmp_path / "native" / name), read_level(original / name)
        assert saved._replace(tree=clean.tree) == clean, name


def test_levels_are_read_by_a_python_with_no_packages():
    script = "import sys, core; print([len(core.read_level(p).colliders) for p in sys.argv[1:]])"
    paths = [data_path(f"native/{name}") for name in NATIVE_LEVELS]
    printed = subprocess.check_output([sys.executable, "-S", "-c", script, *paths], cwd=ROOT)
    expected = data_json("native/expected.json")
    assert printed.decode().strip() == str([expected[name]["shapes"] for name in NATIVE_LEVELS])
