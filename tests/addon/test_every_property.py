"""Whatever Blender lets a user change, on a mirrored copy or its source, no Reflect discards."""

import bpy
import pytest
from modifier_cases import ALL_CASES
from reflect_cases import curve
from scenes import ACROSS_X, add, collection, cube, instancer, modifier, reflect

from spirit_level.addon.derived.comparison import Comparer
from spirit_level.addon.write.journal import transaction

# Identity and selection, which are no content; and what moves a member, which a mirror changes too.
NOT_WALKED = {
    "name",
    "tag",
    "use_fake_user",
    "use_extra_user",
    "spirit_level_record",
    "spirit_level_origin",
}
NOT_WALKED |= {"is_runtime_data", "active_material_index", "is_active", "select", "show_expanded"}
NOT_WALKED |= {"matrix_world", "matrix_local", "matrix_basis", "dimensions"}


def other_value(holder, prop):
    old = getattr(holder, prop.identifier)
    if prop.type == "ENUM":
        items = [item.identifier for item in prop.enum_items]
        if prop.is_enum_flag:
            return old ^ set(items[:1])
        return next((item for item in items if item != old), old)
    if prop.type == "STRING":
        return f"{old}x"
    if prop.type == "POINTER":
        makers = {
            "Object": lambda: curve("Other"),
            "Mesh": lambda: bpy.data.meshes.new("Other"),
            "Collection": lambda: collection("Other", linked=False),
            "Material": lambda: bpy.data.materials.new("Other"),
        }
        make = makers.get(prop.fixed_type.identifier)
        return make() if make else old

    def stepped(value):
        if prop.type == "BOOLEAN":
            return not value
        step = 1 if prop.type == "INT" else 0.25
        return value + step if value + step <= prop.hard_max else value - step

    if prop.array_dimensions[1]:
        return [
            [stepped(v) if (i, j) == (1, 3) else v for j, v in enumerate(r)]
            for i, r in enumerate(old)
        ]
    return [stepped(value) for value in old] if prop.is_array else stepped(old)


def value_of(holder, key):
    value = getattr(holder, key)
    if isinstance(value, bpy.types.ID):
        return value.name.split(".")[0]
    if isinstance(value, str | set) or not hasattr(value, "__len__"):
        return value
    return [tuple(part) if hasattr(part, "__len__") else part for part in value]


def changed(holder, key):
    """False where Blender refuses the change, or ignores it."""
    before = value_of(holder, key)
    try:
        setattr(holder, key, other_value(holder, holder.bl_rna.properties[key]))
    except (AttributeError, TypeError, ValueError, RuntimeError):
        return False
    return value_of(holder, key) != before


def pair_of(make):
    first = make()
    second = first.copy()
    bpy.context.scene.collection.objects.link(second)
    return first, second


def painted():
    obj = cube()
    obj.data.uv_layers.new(), obj.data.uv_layers.new()
    obj.data.use_auto_texspace = False
    obj.shape_key_add(), obj.shape_key_add()
    return obj


def free_curve():
    obj = curve()
    obj.data.use_auto_texspace = False
    return obj


def prefab_of(make):
    def build():
        content, obj = collection("Prefab", linked=False), make()
        content.objects.link(obj)
        bpy.context.scene.collection.objects.unlink(obj)
        return instancer("A", content)

    return build


def light(kind):
    return lambda: add("Lamp", bpy.data.lights.new("Lamp", kind))


def member(obj):
    return obj.instance_collection.objects[0]


SUBJECTS = {
    "mesh": (painted, lambda o: o.data),
    "uv map": (painted, lambda o: o.data.uv_layers[1]),
    "uv": (painted, lambda o: o.data.uv_layers[0].data[0]),
    "edge": (painted, lambda o: o.data.edges[0]),
    "shape key": (painted, lambda o: o.data.shape_keys.key_blocks[1]),
    "curve": (free_curve, lambda o: o.data),
    "spline": (free_curve, lambda o: o.data.splines[0]),
    "control point": (free_curve, lambda o: o.data.splines[0].bezier_points[0]),
    "area light": (prefab_of(light("AREA")), lambda o: member(o).data),
    "spot light": (prefab_of(light("SPOT")), lambda o: member(o).data),
    "prefab": (prefab_of(cube), lambda o: o.instance_collection),
    "member": (prefab_of(cube), member),
    "member's collider": (prefab_of(cube), lambda o: member(o).spirit_level),
    "member's modifier": (
        prefab_of(lambda: modifier(cube(), "SOLIDIFY").id_data),
        lambda o: member(o).modifiers[0],
    ),
}
# These would make the mesh invalid.
BY_SUBJECT = {
    "uv": {"select_edge"},
    "edge": {"vertices"},
    "control point": {f"select_{p}" for p in ("left_handle", "right_handle", "control_point")},
}


def unmirrored(key, value):
    """What a mirror leaves of a value: it reverses only signs."""
    if key == "empty_image_offset":
        return abs(value[0] + 0.5), value[1]
    if isinstance(value, list):
        return [unmirrored("", list(part) if isinstance(part, tuple) else part) for part in value]
    return round(abs(value), 4) if isinstance(value, float) else value


@pytest.mark.parametrize("side", ["copy", "source"])
@pytest.mark.parametrize("subject", SUBJECTS)
def test_no_later_reflect_discards_a_change(subject, side):
    make, reach = SUBJECTS[subject]
    listed = reach(make()).bl_rna.properties
    keys = (
        {p.identifier for p in listed if not p.is_readonly}
        - NOT_WALKED
        - BY_SUBJECT.get(subject, set())
    )
    tried, lost = [], []
    for key in sorted(keys):
        bpy.ops.wm.read_homefile(use_empty=True)
        first, second = pair_of(make)
        reflect(first, **ACROSS_X)
        edited = first if side == "copy" else second
        if changed(reach(edited), key):
            bpy.context.view_layer.update()
            tried.append(key)
            wanted = unmirrored(key, value_of(reach(edited), key))
            reflect(edited, **ACROSS_X)
            if unmirrored(key, value_of(reach(edited), key)) != wanted:
                lost.append(key)
    assert lost == []
    assert len(tried) >= len(keys) / 2


def unlike_their_copies():
    bpy.context.view_layer.update()
    blocks = [block for obj in bpy.data.objects for block in (obj, obj.data) if block]
    blocks += [*bpy.data.actions, *bpy.data.collections, *bpy.data.node_groups]
    with transaction() as journal:
        pairs = [(block, block.copy()) for block in blocks]
        comparer = Comparer(journal, lambda *_: False)
        return {block.name for block, copy in pairs if not comparer.match(copy, block)}


@pytest.mark.parametrize("name", [name for name in ALL_CASES if name != "sculpted_multires"])
def test_a_fresh_copy_compares_equal(name):
    ALL_CASES[name]()
    assert unlike_their_copies() == set()


def test_every_modifier_constraint_and_kind_of_data_can_be_compared():
    for kind in bpy.types.Modifier.bl_rna.properties["type"].enum_items.keys():  # noqa: SIM118
        if kind != "MULTIRES" and not kind.startswith(("GREASE", "LINEART")):
            obj = cube(kind)
            obj.modifiers.new(
                kind, kind
            ) if "VOLUME_D" not in kind and kind != "MESH_TO_VOLUME" else None
    for kind in bpy.types.Constraint.bl_rna.properties["type"].enum_items.keys():  # noqa: SIM118
        add(kind).constraints.new(kind)
    new = bpy.app.version >= (4, 3)
    (bpy.ops.object.grease_pencil_add if new else bpy.ops.object.gpencil_add)(type="STROKE")
    bpy.ops.object.curves_random_add()
    bpy.ops.object.volume_add()
    bpy.ops.object.speaker_add()
    bpy.ops.object.lightprobe_add()
    bpy.ops.object.effector_add()
    assert unlike_their_copies() == set()
