"""Building small scenes, and judging edits by their evaluated world geometry."""

import json

import bpy
import numpy as np
from exactness import NORMAL, POINT
from mathutils import Matrix
from world_geometry import fault, mirror_matrix, snapshot

from spirit_level.addon.check.results import latest
from spirit_level.addon.scene.animation import curves_in

OBLIQUE = {"normal": NORMAL, "point": POINT}
ACROSS_X = {"normal": (1, 0, 0), "point": (0, 0, 0)}
MIRROR = mirror_matrix(**OBLIQUE)
# Skewed and off-centre, so that no mistake can hide behind a symmetry.
_CORNERS = [
    (x + 0.3 * y + 0.1 * z + 0.2, y + 0.2 * z + 0.1, 1.1 * z + 0.15 * x + 0.3)
    for x in (0, 1)
    for y in (0, 1)
    for z in (0, 1)
]
_FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
POSE = {"location": (3, 1, -2), "rotation_euler": (0.3, -0.5, 0.9), "scale": (1.5, 0.7, 1.2)}


def configure(holder, **values):
    for key, value in values.items():
        setattr(holder, key, value)
    return holder


def add(name, data=None, into=None, **values):
    obj = bpy.data.objects.new(name, data)
    (into or bpy.context.scene.collection).objects.link(obj)
    return configure(obj, **values)


def mesh_of(points, faces=(), edges=()):
    mesh = bpy.data.meshes.new("Mesh")
    mesh.from_pydata(points, edges, faces)
    mesh.update()
    return mesh


def cube(name="Cube", mesh=None, **values):
    return add(name, mesh or mesh_of(_CORNERS, _FACES), **(POSE | values))


def block(name, **values):
    """A cube of side 1 about its origin."""
    corners = [(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)]
    return add(name, mesh_of(corners, _FACES), **values)


def tile(name, x=0.0, y=0.0, size=1.0, mesh=None, **values):
    """A square collider about its origin."""
    h = size / 2
    mesh = mesh or mesh_of([(-h, -h, 0), (h, -h, 0), (h, h, 0), (-h, h, 0)], [(0, 1, 2, 3)])
    obj = add(name, mesh, **({"location": (x, y, 0)} | values))
    obj.spirit_level.shape = "OUTLINE"
    return obj


def primitive(kind, name=None, **options):
    getattr(bpy.ops.mesh, f"primitive_{kind}_add")(**options)
    return configure(bpy.context.object, name=name or kind)


def collection(name, linked=True):
    made = bpy.data.collections.new(name)
    if linked:
        bpy.context.scene.collection.children.link(made)
    return made


def instancer(name, content, **values):
    return add(name, instance_type="COLLECTION", instance_collection=content, **values)


def modifier(obj, kind, **values):
    return configure(obj.modifiers.new(kind.title(), kind), **values)


def constraint(obj, kind, **values):
    return configure(obj.constraints.new(kind), **values)


def nodes(obj, *steps):
    """A Geometry Nodes modifier of nodes in a row. Returns the nodes."""
    tree = bpy.data.node_groups.new("Nodes", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    row = [tree.nodes.new(kind) for kind in ("NodeGroupInput", *steps, "NodeGroupOutput")]
    for index in range(1, len(row)):
        tree.links.new(row[index - 1].outputs[0], row[index].inputs[0])
    modifier(obj, "NODES", node_group=tree)
    return row[1:-1]


def scatter(obj, source):
    """Instances `source` on each vertex of `obj`."""
    (points,) = nodes(obj, "GeometryNodeInstanceOnPoints")
    info = points.id_data.nodes.new("GeometryNodeObjectInfo")
    info.inputs["Object"].default_value, info.inputs["As Instance"].default_value = source, True
    points.id_data.links.new(info.outputs["Geometry"], points.inputs["Instance"])


def parent_keeping_place(child, parent):
    """What Ctrl+P does."""
    bpy.context.view_layer.update()
    child.parent = parent
    child.matrix_parent_inverse = parent.matrix_world.inverted()
    return child


def key(holder, path, values, index=-1):
    for frame, value in values.items():
        if index < 0:
            setattr(holder, path, value)
        else:
            getattr(holder, path)[index] = value
        holder.keyframe_insert(path, frame=frame, index=index)


def select(*objects):
    bpy.context.view_layer.update()
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj in objects)
    bpy.context.view_layer.objects.active = objects[0] if objects else None


def link_from_library(tmp_path, block_, kind):
    """Writes the data-block to a file of its own, and returns it linked from there."""
    path, name = str(tmp_path / "library.blend"), block_.name
    bpy.data.libraries.write(path, {block_})
    bpy.data.batch_remove([block_])
    with bpy.data.libraries.load(path, link=True) as (_, wanted):
        setattr(wanted, kind, [name])
    return getattr(wanted, kind)[0]


def notes(warnings_only=False):
    """For each object that the last edit named, all that it said of it."""
    told = {}
    for group in latest.notes:
        for name in group.names if group.warning or not warnings_only else ():
            told[name] = f"{told.get(name, '')}{group.message()}. "
    return told


def on_frames(frames):
    found = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        found.append(snapshot())
    bpy.context.scene.frame_set(frames[0])
    return found


def faults_of(
    edit, movers, mirror, frames=(1,), allow_negative=False, status="FINISHED", may_vanish=()
):
    """Movers must end as their image under `mirror`, and all other objects as they were."""
    before = on_frames(frames)
    assert edit() == {status}
    faults = {}
    for was, now in zip(before, on_frames(frames), strict=True):
        for name, seen in was.items():
            if name in may_vanish:
                continue
            moves = name in movers
            problem = fault(
                seen, now[name], mirror if moves else np.eye(4), allow_negative or not moves
            )
            if problem:
                faults.setdefault(name, problem)
    return faults


def family_names(objects):
    return {obj.name for root in objects for obj in (root, *root.children_recursive)}


def reflect_faults(
    *objects, frames=(1,), plane=OBLIQUE, status="FINISHED", may_vanish=(), **options
):
    select(*objects)
    return faults_of(
        lambda: bpy.ops.spirit_level.reflect(**plane, **options),
        family_names(objects),
        mirror_matrix(**plane),
        frames,
        options.get("handedness") == "SCALE",
        status,
        may_vanish,
    )


def repair_faults(*objects, frames=(1,)):
    select(*objects)
    return faults_of(
        bpy.ops.spirit_level.repair_transforms, family_names(objects), np.eye(4), frames
    )


def world(obj):
    bpy.context.view_layer.update()
    return np.array(obj.matrix_world)


def everything():
    """All that an edit could leave behind, for comparing a scene with itself."""
    kinds = (
        "objects",
        "meshes",
        "collections",
        "actions",
        "node_groups",
        "scenes",
        "armatures",
        "curves",
        "lights",
        "cameras",
    )
    state = {kind: sorted((b.name, b.users) for b in getattr(bpy.data, kind)) for kind in kinds}
    state["records"] = [b.spirit_level_record for kind in kinds for b in getattr(bpy.data, kind)]
    state["members"] = [(c.objects.keys(), c.instance_offset[:]) for c in bpy.data.collections]
    state["selected"] = sorted(obj.name for obj in bpy.context.selected_objects)
    state["keys"] = [
        (
            curve.data_path,
            curve.array_index,
            [(*k.co, *k.handle_left) for k in curve.keyframe_points],
        )
        for action in bpy.data.actions
        for slot in getattr(action, "slots", [None])
        for curve in curves_in(action, slot) or ()
    ]
    for obj in bpy.data.objects:
        action = obj.animation_data and obj.animation_data.action
        state[obj.name] = repr(
            (
                Matrix(obj.matrix_basis),
                [(c.mute, getattr(c, "target", 0)) for c in obj.constraints],
                obj.matrix_parent_inverse,
                obj.delta_rotation_euler,
                obj.parent,
                obj.data,
                action,
                obj.instance_collection,
                [v.co for v in getattr(obj.data, "vertices", ())],
                [
                    (
                        m.name,
                        m.show_viewport,
                        getattr(m, "object", 0),
                        getattr(m, "relative_offset_displace", 0),
                    )
                    for m in obj.modifiers
                ],
            )
        )
    return state


def flag(tmp_path, **options):
    """The JSON report's one file."""
    path = tmp_path / "report.json"
    bpy.ops.spirit_level.flag_overlaps(filepath=str(path), **options)
    return json.loads(path.read_text(encoding="utf-8"))["files"][0]


def found(tmp_path, code="overlap", **options):
    return [tuple(f["objects"]) for f in flag(tmp_path, **options)["findings"] if f["code"] == code]


def reflect(*objects, **options):
    select(*objects)
    return bpy.ops.spirit_level.reflect(**(OBLIQUE | options))
