"""Seeded Godot 4 projects in 3D, with every kind of shape, mesh and instance."""

import base64
import json
import struct
from random import Random

import numpy as np
from editor_files import write
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

SHAPES = ("Box", "Sphere", "Capsule", "Cylinder", "ConvexPolygon", "ConcavePolygon", "HeightMap")
PARTS = ("body", "mesh", "instance", "model", "grid", "csg", "marker")
_BODIES = (*["StaticBody3D"] * 4, "Area3D", "RigidBody3D", "CharacterBody3D", "AnimatableBody3D")
_SUFFIXES = ("", "", "-col", "-convcol", "-colonly", "-convcolonly", "-rigid", "-noimp", "_COL.001")
_PREFABS, _MODELS = 6, 6


def call(name, *numbers):
    return f"{name}({', '.join(f'{number:.6g}' for number in np.ravel(numbers))})"


def transform(basis=None, origin=(0, 0, 0)):
    return call("Transform3D", [*np.ravel(np.eye(3) if basis is None else basis), *origin])


def grid_cells(cells):
    """Of (x, y, z, item, orientation)."""
    data = b"".join(struct.pack("<hhh2xHH", *cell) for cell in cells)
    numbers = ", ".join(map(str, struct.unpack(f"<{len(data) // 4}i", data)))
    return f'{{\n"cells": PackedInt32Array({numbers})\n}}'


class Text:
    """A scene or a resource, as Godot 4 writes one."""

    def __init__(self):
        self.links, self.resources, self.nodes = [], [], []

    def link(self, path, kind="PackedScene"):
        key = f"{len(self.links) + 1}_link"
        self.links.append(f'[ext_resource type="{kind}" path="res://{path}" id="{key}"]')
        return f'ExtResource("{key}")'

    def resource(self, kind, **values):
        key = f"{kind}_{len(self.resources)}"
        self.resources.append(_section(f'sub_resource type="{kind}" id="{key}"', values))
        return f'SubResource("{key}")'

    def node(self, path, kind="", scene="", **values):
        """The first is the root. With neither kind nor scene, it is an override."""
        parent, _, name = path.rpartition("/")
        header = [f'node name="{name}"']
        if kind:
            header.append(f'type="{kind}"')
        if self.nodes:
            header.append(f'parent="{parent or "."}"')
        if scene:
            header.append(f"instance={self.link(scene)}")
        self.nodes.append(_section(" ".join(header), values))
        return path

    def save(self, path, kind="", **values):
        header = f'[gd_resource type="{kind}" format=3]' if kind else "[gd_scene format=3]"
        last = [_section("resource", values)] if kind else self.nodes
        return write(path, "\n\n".join([header, *self.links, *self.resources, *last]) + "\n")


def _section(header, values):
    return "\n".join([f"[{header}]", *(f"{key} = {value}" for key, value in values.items())])


def _size(rng):
    return round(rng.uniform(0.3, 2.5), 3)


def _sizes(rng, count=3):
    return [_size(rng) for _ in range(count)]


def _placing(rng, reach=6.0, is_even=False):
    turn = Rotation.from_rotvec([rng.uniform(-2, 2) for _ in range(3)]).as_matrix()
    scale = rng.choice([[1, 1, 1]] * 3 + [[_size(rng)] * 3, _sizes(rng), [-1, 1, 1]])
    basis = rng.choice([turn, np.eye(3)]) @ np.diag([1, 1, 1] if is_even else scale)
    return transform(basis, [rng.uniform(-reach, reach) for _ in range(3)])


def _rock(rng):
    """Its points, and its triangles anticlockwise."""
    points = np.array([[rng.uniform(-1, 1) for _ in range(3)] for _ in range(8)]).round(3)
    hull, faces = ConvexHull(points), []
    for (a, b, c), plane in zip(hull.simplices, hull.equations, strict=True):
        is_outward = np.cross(points[b] - points[a], points[c] - points[a]) @ plane[:3] > 0
        faces.append(points[[a, b, c] if is_outward else [a, c, b]])
    return points, np.array(faces)


def _some(rng, **values):
    """Godot leaves out what is as its default."""
    return {key: value for key, value in values.items() if rng.random() < 0.8}


def _ring(rng, shift=0.0):
    angles = np.linspace(0, 2 * np.pi, 7)[:-1] * rng.choice([1, -1])
    radii = np.array([rng.uniform(0.4, 1.5) for _ in angles])
    return call("PackedVector2Array", np.c_[radii * np.cos(angles) + shift, radii * np.sin(angles)])


def _shape(text, rng, kinds):
    kind, radius = rng.choice(kinds), _size(rng) / 2
    values = {
        "Box": lambda: _some(rng, size=call("Vector3", _sizes(rng))),
        "Sphere": lambda: _some(rng, radius=radius),
        "Capsule": lambda: _some(rng, radius=radius, height=_size(rng) + 1),
        "Cylinder": lambda: _some(rng, height=_size(rng), radius=radius),
        "ConvexPolygon": lambda: {"points": call("PackedVector3Array", _rock(rng)[0])},
        "ConcavePolygon": lambda: {"data": call("PackedVector3Array", _rock(rng)[1][:, ::-1])},
        "HeightMap": lambda: {
            "map_width": 3,
            "map_depth": 4,
            "map_data": call("PackedFloat32Array", _sizes(rng, 12)),
        },
    }
    return text.resource(f"{kind}Shape3D", **values[kind]())


def _mesh(text, rng):
    size, radius, height = call("Vector3", _sizes(rng)), _size(rng) / 2, _size(rng) + 2.5
    steps = {"radial_segments": rng.randint(4, 9), "rings": rng.randint(1, 4)}
    flat = _some(rng, size=call("Vector2", _sizes(rng, 2)), orientation=rng.randrange(3))
    kind, values = rng.choice(
        [
            ("Box", _some(rng, size=size)),
            ("Plane", flat | _some(rng, center_offset=size)),
            ("Quad", flat),
            ("Prism", _some(rng, left_to_right=rng.uniform(-0.5, 1.5), size=size)),
            ("Cylinder", _some(rng, top_radius=radius, height=height, cap_top="false") | steps),
            ("Sphere", _some(rng, radius=radius, height=height) | steps),
            ("Sphere", {"is_hemisphere": "true"} | steps),
            ("Capsule", _some(rng, radius=radius, height=height) | steps),
            ("Torus", {"outer_radius": height, "rings": 5, "ring_segments": rng.randint(3, 6)}),
        ]
    )
    return text.resource(f"{kind}Mesh", flip_faces=rng.choice(["true", "false", "false"]), **values)


def _add_body(text, rng, path, shapes):
    bits = _some(rng, collision_layer=rng.randint(0, 7), collision_mask=rng.randint(0, 7))
    text.node(path, rng.choice(_BODIES), transform=_placing(rng), **bits)
    shape = _shape(text, rng, shapes)
    for number in range(rng.randint(1, 3)):
        shape = rng.choice([shape, _shape(text, rng, shapes)])
        off = {"disabled": "true"} if rng.random() < 0.1 else {}
        placing = _some(rng, transform=_placing(rng, 1))
        text.node(f"{path}/Shape{number}", "CollisionShape3D", **placing, shape=shape, **off)
    if rng.random() < 0.25:
        values = _some(rng, transform=_placing(rng, 1), depth=_size(rng))
        text.node(f"{path}/Polygon", "CollisionPolygon3D", **values, polygon=_ring(rng))
    text.node(f"{path}/Mesh", "MeshInstance3D", mesh=_mesh(text, rng))


def _add_csg(text, rng, path):
    size, radius = call("Vector3", _sizes(rng)), _size(rng)
    kinds = [
        ("Box", _some(rng, size=size)),
        ("Cylinder", _some(rng, radius=radius, sides=5, cone=rng.choice(["true", "false"]))),
        ("Sphere", _some(rng, radius=radius, radial_segments=7, rings=3)),
        ("Torus", _some(rng, outer_radius=radius + 0.6, sides=5, ring_sides=5)),
        ("Polygon", _some(rng, polygon=_ring(rng), depth=radius)),
        ("Polygon", {"polygon": _ring(rng, 2), "mode": 1, "spin_degrees": 130, "spin_sides": 4}),
        ("Mesh", {"mesh": text.resource("PrismMesh", size=size)}),
    ]
    kind, values = rng.choice([*kinds, ("Combiner", {})])
    text.node(path, f"CSG{kind}3D", transform=_placing(rng), use_collision="true", **values)
    for number in range(rng.randint(kind == "Combiner", 2)):
        kind, values = rng.choice(kinds)
        placing = _placing(rng, 2, is_even=True)
        text.node(f"{path}/Piece{number}", f"CSG{kind}3D", transform=placing, **values)


def _add_grid(text, rng, path):
    places = {tuple(rng.randint(-3, 3) for _ in range(3)) for _ in range(5)}
    cells = [(*place, rng.choice([0, 1, 7]), rng.randrange(24)) for place in sorted(places)]
    values = _some(rng, cell_size=call("Vector3", _sizes(rng)), cell_center_y="false")
    library = text.link("library.tres", "MeshLibrary")
    values |= {"cell_scale": rng.choice([1.0, 0.5]), "data": grid_cells(cells)}
    text.node(path, "GridMap", transform=_placing(rng), mesh_library=library, **values)


def _add_instance(text, rng, path, shapes):
    prefab = f"prefab{rng.randrange(_PREFABS)}.tscn"
    text.node(path, scene=prefab, **_some(rng, transform=_placing(rng)))
    if rng.random() < 0.4:
        text.node(f"{path}/Body", transform=_placing(rng, 2))
    if rng.random() < 0.4:
        text.node(f"{path}/Body/Shape0", shape=_shape(text, rng, shapes))
    if rng.random() < 0.3:
        _add_body(text, rng, f"{path}/Body/Added", shapes)


def _level(rng, parts, shapes):
    text, folders = Text(), [""]
    text.node("Level", "Node3D")
    for number in range(rng.randint(4, 9)):
        part = rng.choice([*parts, "group"])
        path = f"{rng.choice(folders)}{part.capitalize()}{number}"
        if part == "group":
            values = rng.choice([{}, {}, {}, {"top_level": "true"}, {"visible": "false"}])
            is_plain = rng.random() < 0.15
            values = {} if is_plain else {"transform": _placing(rng), **values}
            folders.append(text.node(path, "Node" if is_plain else "Node3D", **values) + "/")
        elif part == "body":
            _add_body(text, rng, path, shapes)
        elif part == "mesh":
            text.node(path, "MeshInstance3D", transform=_placing(rng), mesh=_mesh(text, rng))
        elif part == "instance":
            _add_instance(text, rng, path, shapes)
        elif part == "model":
            text.node(path, scene=f"model{rng.randrange(_MODELS)}.gltf", transform=_placing(rng))
            if rng.random() < 0.5:
                text.node(f"{path}/Base_001", transform=_placing(rng, 2))
        elif part == "grid":
            _add_grid(text, rng, path)
        elif part == "csg":
            _add_csg(text, rng, path)
        else:
            text.node(f"{path}Spawn", "Marker3D", transform=_placing(rng, is_even=True))
    return text


def _write_model(path, rng):
    rocks = [_rock(rng)[1].reshape(-1, 3).astype("<f4") for _ in range(6)]
    data = b"".join(rock.tobytes() for rock in rocks)
    starts = np.cumsum([0, *(rock.nbytes for rock in rocks)]).tolist()
    nodes, roots = [{"name": "Base.001", "mesh": 0, "translation": _sizes(rng)}], [0]
    for number in range(1, 9):
        name = rng.choice(["Wall", "Rock", f"Prop {number}", path.stem]) + rng.choice(_SUFFIXES)
        turn = Rotation.from_rotvec(_sizes(rng)).as_quat().tolist()
        # Godot names a collider at random if a sibling has its name.
        name = f"{number}{name}" if "only" in name or "rigid" in name else name
        node = {"name": name, "mesh": rng.randrange(1, 6), "translation": _sizes(rng)}
        siblings = rng.choice([roots, rng.choice(nodes).setdefault("children", [])])
        siblings.append(number)
        nodes.append(node | _some(rng, rotation=turn, scale=_sizes(rng)))
    document = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"name": "Scene", "nodes": roots}],
        "nodes": [{key: value for key, value in it.items() if value != []} for it in nodes],
        "meshes": [
            {"name": f"Rock{'-col' * (i == 5)}", "primitives": [{"attributes": {"POSITION": i}}]}
            for i in range(len(rocks))
        ],
        "accessors": [
            {"bufferView": i, "componentType": 5126, "count": len(rock), "type": "VEC3"}
            | {"min": rock.min(axis=0).tolist(), "max": rock.max(axis=0).tolist()}
            for i, rock in enumerate(rocks)
        ],
        "bufferViews": [
            {"buffer": 0, "byteOffset": start, "byteLength": rock.nbytes}
            for start, rock in zip(starts, rocks, strict=False)
        ],
        "buffers": [
            {
                "byteLength": len(data),
                "uri": "data:application/octet-stream;base64," + base64.b64encode(data).decode(),
            }
        ],
    }
    write(path, json.dumps(document))


def _write_import(path, rng, number):
    physics = {
        "generate/physics": "true",
        "physics/body_type": number % 3,
        "physics/shape_type": 1 + number % 6,
        "physics/layer": 5,
        **_some(rng, **{"primitive/size": call("Vector3", _sizes(rng)), "primitive/height": 3.0}),
        **{f"primitive/{key}": call("Vector3", _sizes(rng)) for key in ("position", "rotation")},
    }
    listed = ",\n".join(f'"{key}": {value}' for key, value in physics.items())
    options = {
        "nodes/apply_root_scale": "true" if number % 4 else "false",
        "nodes/root_scale": rng.choice([1.0, 2.0, 0.5]),
        "_subresources": f'{{\n"nodes": {{\n"PATH:Base_001": {{\n{listed}\n}}\n}}\n}}',
        **_some(rng, **{"gltf/naming_version": rng.randrange(3)}),
    }
    lines = "\n".join(f"{key}={value}" for key, value in options.items())
    write(path, f'[remap]\n\nimporter="scene"\nimporter_version=1\n\n[params]\n\n{lines}\n')


def seeded_project(folder, count, seed=0, parts=PARTS, shapes=SHAPES):
    """Returns the names of its levels. With "model" among the parts, Godot must import it."""
    rng = Random(seed)
    write(folder / "project.godot", "config_version=5\n")
    for number in range(_PREFABS):
        text = Text()
        if number % 3 == 2:  # It inherits the one before.
            text.node("Heir", scene=f"prefab{number - 1}.tscn")
            text.node("Body/Shape0", transform=_placing(rng, 1))
        else:
            text.node("Prefab", "Node3D", transform=_placing(rng, 1))
            _add_body(text, rng, "Body", shapes)
            if number > 2:
                text.node("Inner", scene=f"prefab{number - 3}.tscn", transform=_placing(rng, 2))
        text.save(folder / f"prefab{number}.tscn")
    text, items = Text(), {}
    for item in (0, 1, 7):
        own = [f"{_shape(text, rng, shapes)}, {_placing(rng, 1)}" for _ in range(1 + item % 2)]
        items |= {
            f"item/{item}/mesh": _mesh(text, rng),
            f"item/{item}/shapes": f"[{', '.join(own)}]",
        }
    text.save(folder / "library.tres", "MeshLibrary", **items)
    if "model" in parts:
        for number in range(_MODELS):
            _write_model(folder / f"model{number}.gltf", rng)
            _write_import(folder / f"model{number}.gltf.import", rng, number)
    names = [f"level{number}.tscn" for number in range(count)]
    for name in names:
        _level(rng, parts, shapes).save(folder / name)
    return names
