"""Importing a Godot scene in 3D."""

import bpy
import numpy as np
import pytest
from godot_samples import seeded_project

from spirit_level import core
from spirit_level.addon.check.level import SceneLevel
from spirit_level.addon.check.results import latest
from spirit_level.addon.scene.colliders.options import options_of

ops = bpy.ops.spirit_level
YARD = """[gd_scene format=3]

[sub_resource type="BoxShape3D" id="floor"]
size = Vector3(20, 1, 20)

[sub_resource type="BoxShape3D" id="wall"]
size = Vector3(6, 3, 2)

[node name="Yard" type="Node3D"]

[node name="Floor" type="StaticBody3D" parent="."]
transform = Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, 0, -0.5, 0)

[node name="Shape" type="CollisionShape3D" parent="Floor"]
shape = SubResource("floor")

[node name="Wall" type="StaticBody3D" parent="."]
transform = Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 1.5, -6)

[node name="Shape" type="CollisionShape3D" parent="Wall"]
shape = SubResource("wall")

[node name="RedSpawn" type="Marker3D" parent="."]
transform = Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, 1, 0, -6)

[node name="BlueSpawn" type="Marker3D" parent="."]
transform = Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, 30, 0, 2)
"""


def errors():
    return [(f.code, f.objects[0]) for f in latest.whole.report.errors]


def test_its_findings_are_listed_and_a_check_of_its_objects_agrees(tmp_path):
    (tmp_path / "yard.tscn").write_text(YARD)
    ops.import_colliders(filepath=str(tmp_path / "yard.tscn"))
    expected = [("stuck", "RedSpawn"), ("no_ground", "BlueSpawn")]
    assert errors() == expected
    assert bpy.data.objects["RedSpawn"].location[:] == (1, 6, 0)
    ops.step_finding()
    assert {obj.name for obj in bpy.context.selected_objects} == {"RedSpawn", "Wall/Shape"}
    assert np.array(latest.focus.shared_lines).max(0) == pytest.approx((1.3, 6.3, 1.8), abs=1e-3)
    assert not ops.fix_finding.poll()
    ops.check_level()
    assert errors() == expected


def test_every_kind_of_shape_arrives_where_it_was(tmp_path):
    for name in seeded_project(tmp_path, 6, 3):
        bpy.ops.wm.read_homefile(use_empty=True)
        path = tmp_path / name.removeprefix("res://")
        theirs = [c.shape.bounds for c in core.read_level(path).colliders]
        ops.import_colliders(filepath=str(path))
        ours = np.array(
            [c.shape.bounds for c in SceneLevel(options_of(bpy.context.scene)).colliders()]
        )
        assert len(ours) == len(theirs)
        for x0, y0, z0, x1, y1, z1 in theirs:
            assert np.abs(ours - (x0, -z1, y0, x1, -z0, y1)).max(1).min() < 0.005
