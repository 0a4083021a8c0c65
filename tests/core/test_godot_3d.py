"""Godot's 3D scenes as levels: their shapes, their nodes, and what is named as unread."""

import re
from random import Random

import pytest
from editor_files import write
from godot_samples import Text, call, grid_cells, seeded_project, transform
from shared_data import data_json, data_path

from spirit_level.core import read_level
from spirit_level.core.check.run import check_scene
from spirit_level.core.errors import ParseError
from spirit_level.core.formats.project import Project


def level_text(root="Node3D"):
    text = Text()
    text.node("Level", root)
    return text


def add_box(text, path, at=(0, 0, 0), size=(1, 1, 1), kind="StaticBody3D", **values):
    text.node(path, kind, transform=transform(origin=at), **values)
    shape = text.resource("BoxShape3D", size=call("Vector3", size))
    text.node(f"{path}/Shape", "CollisionShape3D", shape=shape)


def read(text, folder, **options):
    write(folder / "project.godot", "config_version=5\n")
    return read_level(text.save(folder / "level.tscn"), **options)


def by_name(level):
    return {node.name: node for node in level.tree.nodes}


def codes(level):
    return [finding.code for finding in check_scene(level).findings]


@pytest.mark.parametrize(
    "project", ["kenney-platformer", "first-person-starter", "kinematic-character", "ik"]
)
def test_public_levels_have_the_shapes_that_godot_gives_them(project):
    for scene, shapes in data_json("projects/godot-3d.expected.json")[project].items():
        level = read_level(data_path(f"projects/{project}/{scene}"))
        assert {collider.name: collider.shape.bounds for collider in level.colliders} == {
            name: pytest.approx(bounds, abs=0.005) for name, _, _, bounds in shapes
        }


def test_a_world_boundary_is_ground_and_a_ray_is_named(tmp_path):
    text = level_text()
    text.node("Floor", "StaticBody3D")
    plane = text.resource("WorldBoundaryShape3D", plane="Plane(0, 1, 0, -3)")
    text.node("Floor/Plane", "CollisionShape3D", shape=plane)
    text.node("Floor/Ray", "CollisionShape3D", shape=text.resource("SeparationRayShape3D"))
    level = read(text, tmp_path)
    (floor,) = level.colliders
    assert floor.shape.ray((50.0, 7.0, 50.0), (0.0, -1.0, 0.0)).distance == pytest.approx(10)
    assert ["Floor/Ray" in warning for warning in level.warnings] == [True]


def test_a_cut_leaves_unread_only_what_it_touches(tmp_path):
    text = level_text()
    text.node("Room", "CSGCombiner3D", use_collision="true")
    for name, x in (("Near", 0), ("Far", 10)):
        text.node(f"Room/{name}", "CSGBox3D", transform=transform(origin=(x, 0, 0)))
    text.node("Room/Hole", "CSGSphere3D", operation=2)
    text.node("Room/Later", "CSGBox3D", size="Vector3(0.2, 0.2, 0.2)")
    text.node("Room/Hidden", "CSGBox3D", visible="false")
    text.node("Spawn", "Marker3D", transform=transform(origin=(0.4, 0.5, 0.4)))
    level = read(text, tmp_path)
    assert [collider.name for collider in level.colliders] == ["Room/Far", "Room/Later"]
    ((name, reason, _, bounds, may_collide),) = level.unread
    assert (name, bounds, may_collide) == ("Room/Near", (-0.5,) * 3 + (0.5,) * 3, True)
    assert "Room/Hole" in reason
    assert by_name(level)["Room/Hole"].role == "helper"
    assert codes(level) == []


def test_an_intersection_leaves_all_before_it_unread(tmp_path):
    text = level_text()
    text.node("Rock", "CSGBox3D", use_collision="true")
    text.node("Rock/Far", "CSGBox3D", transform=transform(origin=(9, 0, 0)))
    text.node("Rock/Mask", "CSGSphere3D", operation=1)
    level = read(text, tmp_path)
    assert (level.colliders, [it.name for it in level.unread]) == ([], ["Rock", "Rock/Far"])


@pytest.mark.parametrize("file", ["floor.fbx", "floor.scn", "floor.glb", "gone.glb"])
def test_a_file_that_is_not_read_is_named_once_and_may_be_the_ground(file, tmp_path):
    if file != "gone.glb":
        write(tmp_path / file, "RSRC")
    text = level_text()
    text.node("One", scene=file)
    text.node("Two", scene=file, transform=transform(origin=(4, 0, 0)))
    add_box(text, "Two/Inner/Wall", (20, 0, 0))
    text.node("Spawn", "Marker3D")
    level = read(text, tmp_path)
    assert [(it.name, it.may_collide) for it in level.unread] == [(f"res://{file}", True)]
    assert [collider.shape.bounds[0] for collider in level.colliders] == [23.5]
    assert codes(level) == []


def test_what_only_draws_or_is_carried_cannot_be_the_ground(tmp_path):
    text = level_text()
    for file in ("hero.fbx", "tree.res", "bark.material"):
        write(tmp_path / file, "RSRC")
    add_box(text, "Hero", (9, 0, 0), kind="CharacterBody3D")
    text.node("Hero/Model", scene="hero.fbx")
    text.node("Tree", "MeshInstance3D", mesh=text.link("tree.res", "ArrayMesh"))
    bark = text.resource("BoxMesh", material=text.link("bark.material", "Material"))
    text.node("Log", "MeshInstance3D", mesh=bark, transform=transform(origin=(0, 0, 30)))
    add_box(text, "Wall", (20, 0, 0))
    text.node("Spawn", "Marker3D")
    level = read(text, tmp_path)
    assert [it.may_collide for it in level.unread] == [False] * 3
    assert by_name(level)["Log"].drawing
    assert "no_ground" in codes(level)


def test_a_grid_with_a_binary_library_is_unread_about_its_cells(tmp_path):
    text = level_text()
    write(tmp_path / "kit.meshlib", "RSRC")
    library, data = text.link("kit.meshlib", "MeshLibrary"), grid_cells([(10, 0, 0, 0, 0)])
    text.node("Grid", "GridMap", mesh_library=library, data=data)
    (unread,) = read(text, tmp_path).unread
    assert (unread.name, unread.bounds) == ("res://kit.meshlib", (18, -2, -2, 24, 4, 4))


def test_an_item_that_the_library_lacks_is_one_finding(tmp_path):
    text = level_text()
    library = text.resource("MeshLibrary", **{"item/0/name": '"air"'})
    data = grid_cells([(x, 0, 0, x, 0) for x in range(3)])
    text.node("Grid", "GridMap", mesh_library=library, data=data)
    (problem,) = read(text, tmp_path).problems
    assert "cell (1, 0, 0) holds item 1" in problem.message


def test_a_scene_in_both_2d_and_3d_names_the_part_that_is_left(tmp_path):
    text = level_text()
    add_box(text, "Wall")
    text.node("Map", "StaticBody2D")
    text.node("Map/Shape", "CollisionShape2D", shape=text.resource("CircleShape2D"))
    solid, flat = read(text, tmp_path), read(text, tmp_path, space="flat")
    for level, read_part, left in ((solid, "Wall", "Map"), (flat, "Map", "Wall")):
        assert [collider.body for collider in level.colliders] == [read_part]
        assert [unread.name for unread in level.unread] == [f"{left}/Shape"]
    assert (solid.is_solid, flat.is_solid) == (True, False)


def test_a_viewport_with_its_own_world_is_no_part_of_the_level(tmp_path):
    text = level_text()
    add_box(text, "Wall")
    text.node("Preview", "SubViewport", own_world_3d="true")
    add_box(text, "Preview/Wall")
    level = read(text, tmp_path)
    assert (len(level.colliders), [it.name for it in level.unread]) == (1, ["Preview"])
    assert codes(level) == []


def test_materials_and_visibility_are_those_that_the_player_sees(tmp_path):
    text = level_text()
    red, again, glass = (
        text.resource("StandardMaterial3D", albedo_color="Color(1, 0, 0, 1)", **more)
        for more in ({}, {"resource_name": '"Other"'}, {"transparency": 1, "cull_mode": 2})
    )
    mesh = text.resource("BoxMesh", material=red)
    text.node("Hidden", "Node3D", visible="false")
    for path, values in {
        "Own": {},
        "Same": {"surface_material_override/0": again},
        "Glass": {"material_override": glass, "surface_material_override/0": again},
        "Hidden/Box": {},
        "Shadow": {"cast_shadow": 3},
    }.items():
        text.node(path, "MeshInstance3D", mesh=mesh, **values)
    drawn = {name: it.drawing for name, it in by_name(read(text, tmp_path)).items() if it.drawing}
    assert drawn["Own"] == drawn["Same"]
    (clear,) = drawn["Glass"].materials
    assert clear.is_two_sided and clear.is_see_through
    assert {name for name, it in drawn.items() if not it.is_shown} == {"Hidden/Box", "Shadow"}


def test_roles_follow_bodies_and_names(tmp_path):
    text = level_text()
    add_box(text, "Hero", kind="CharacterBody3D")
    add_box(text, "Hero/Reach", kind="Area3D")
    add_box(text, "Ice", kind="RigidBody3D", freeze="true")
    text.node("Hero/BulletSpawn", "Marker3D")
    text.node("SpawnPoints", "Node3D")
    text.node("SpawnPoints/Red", "Marker3D")
    text.node("player_start", "Node3D")
    text.node("Spawner", "Marker3D")
    roles = {name: node.role for name, node in by_name(read(text, tmp_path)).items()}
    assert {name for name, role in roles.items() if role == "spawn"} == {
        "SpawnPoints/Red",
        "player_start",
    }
    assert [roles[f"{name}/Shape"] for name in ("Hero", "Hero/Reach", "Ice")] == [
        "moving body",
        "area",
        "scenery",
    ]


def test_what_is_keyed_or_follows_a_path_is_animated(tmp_path):
    text = level_text()

    def animation(path):
        return text.resource("Animation", **{"tracks/0/path": f'NodePath("{path}")'})

    tracks = {"RESET": "Still:position", "open": "%Door:position:y", "fade": "Still:visible"}
    listed = ", ".join(f'&"{name}": {animation(path)}' for name, path in tracks.items())
    library = text.resource("AnimationLibrary", _data=f"{{{listed}}}")
    text.node("Player", "AnimationPlayer", **{"libraries/": library})
    add_box(text, "Still")
    add_box(text, "Still/Door", unique_name_in_owner="true")
    text.node("Cart", "PathFollow3D")
    nodes = read(text, tmp_path).tree.nodes
    assert [it.name for it in nodes if it.is_animated] == ["Still/Door", "Still/Door/Shape", "Cart"]


def test_twins_have_equal_traits_whatever_their_ids_and_masks(tmp_path):
    text = level_text()
    add_box(text, "A")
    add_box(text, "B", collision_mask=4, **{"metadata/spirit_level_ignore": '"duplicate, stuck"'})
    add_box(text, "C", size=(1, 2, 1), script=text.link("door.gd", "Script"))
    nodes = by_name(read(text, tmp_path))
    for part in ("", "/Shape"):
        assert nodes[f"A{part}"].traits == nodes[f"B{part}"].traits != nodes[f"C{part}"].traits
    assert nodes["B"].ignored == {"duplicate", "stuck"}


def test_a_joint_keeps_its_bodies_from_meeting(tmp_path):
    text = level_text()
    for name in ("Post", "Plank", "Crate"):
        add_box(text, name)
    text.node("Hinge", "HingeJoint3D", node_a='NodePath("../Post")', node_b='NodePath("../Plank")')
    post, plank, crate = (collider.physics for collider in read(text, tmp_path).colliders)
    assert (post.meets(plank), post.meets(crate)) == (False, True)


def test_instanced_grids_past_the_limit_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("spirit_level.core.formats.godot.colliders_3d.MAX_SOLIDS", 100)
    text = level_text()
    shapes = {"item/0/shapes": f"[{text.resource('BoxShape3D')}, {transform()}]"}
    library = text.resource("MeshLibrary", **shapes)
    data = grid_cells([(x, 0, 0, 0, 0) for x in range(60)])
    for name in "AB":
        text.node(name, "GridMap", mesh_library=library, data=data)
    with pytest.raises(ParseError, match=r'node "B": .* limit of 100 3D shapes'):
        read(text, tmp_path)


def test_damage_raises_nothing_but_our_own_error(tmp_path):
    names, rng, read_whole = seeded_project(tmp_path, 10), Random(1), 0
    odd = ["", "nan", "inf", "1e308", "-1", "0", "null", '"a"', "[1]", "{}", "99999999999", "\n"]
    for _ in range(400):
        name = rng.choice(names)
        path = tmp_path / rng.choice([name, name, name, "library.tres", "model1.gltf.import"])
        tokens = re.findall(r'"[^"]*"|[\w.]+|\W', path.read_text())
        for _ in range(rng.randint(1, 2)):
            spots = [i for i, token in enumerate(tokens) if token[:1].isalnum() or '"' in token]
            tokens[rng.choice(spots)] = rng.choice(odd)
        try:
            level = read_level(tmp_path / name, project=Project({path: "".join(tokens)}))
        except ParseError:
            continue
        read_whole += all(it.drawing.mesh.bounds for it in level.tree.nodes if it.drawing)
    assert read_whole > 50


def test_a_position_of_nan_spoils_the_scene_only_where_it_holds_geometry(tmp_path):
    text = level_text()
    add_box(text, "Wall")
    text.node("Eye", "Camera3D", transform=transform(origin=[float("nan")] * 3))
    assert codes(read(text, tmp_path)) == []
    add_box(text, "Eye/Wall")
    with pytest.raises(ParseError, match='node "Eye": a transform must be 12 numbers'):
        read(text, tmp_path)
