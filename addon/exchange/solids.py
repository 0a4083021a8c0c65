"""A 3D level's colliders and markers as new objects, and its findings in Blender's axes."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from itertools import islice

import bpy
from bpy.types import Mesh, Object
from mathutils import Matrix, Vector

from ...core.check.report import FileReport
from ...core.maths import linalg
from ...core.maths.linalg import IDENTITY, Vec3, chain, transform_point
from ...core.scene.collider import Collider
from ...core.scene.findings import Figure, Finding
from ...core.scene.marks import says_spawn
from ...core.scene.node import Node, Role
from ...core.scene.scene import Scene
from ...core.scene.tree import Tree
from ...core.solid.form import Form
from ...core.solid.placed import PlacedSolid
from ...core.solid.round import round_triangles
from ..access import editable_collider_settings
from ..write.journal import Journal
from .objects import Builder, fitted_name

_FROM_Y_UP: linalg.Matrix = (
    (1.0, 0.0, 0.0, 0.0),
    (0.0, 0.0, -1.0, 0.0),
    (0.0, 1.0, 0.0, 0.0),
    (0.0, 0.0, 0.0, 1.0),
)
_MOST_SHOWN = 50


def into_blender(level: Scene) -> linalg.Matrix:
    return _FROM_Y_UP if level.up == 1 else IDENTITY


def markers_of(level: Scene) -> list[Node]:
    nodes = (node for node in level.tree.nodes if node.role is not Role.HELPER)
    return [node for node in nodes if node.role is Role.SPAWN or node.kind == "Marker3D"]


class SolidBuilder(Builder):
    def __init__(
        self, journal: Journal, name: str, level: Scene, layers: Mapping[str, int]
    ) -> None:
        super().__init__(journal, name, (0, 1, 2), layers)
        self._turn = Matrix(into_blender(level))
        self._meshes: dict[Hashable, Mesh] = {}

    def add_collider(self, collider: Collider) -> Object:
        """Its scale goes into its mesh, so that Blender finds no fault that the file lacks."""
        solid = collider.solid
        assert isinstance(solid, PlacedSolid)
        form, turn = solid.form, self._turn.to_3x3()
        linear = turn @ Matrix(form.rows)
        rotation = (linear @ turn.transposed()).normalized()
        if form.radius or not rotation.is_orthogonal or rotation.is_negative:
            rotation = Matrix.Identity(3)
        mesh = self._solid_mesh(collider.tile or collider.label, form, rotation.transposed() @ turn)
        obj = self._new_object(collider.label, mesh, collider.layer)
        obj.location = turn @ Vector(solid.origin)
        obj.rotation_euler = rotation.to_euler()
        if solid.is_boundless:
            obj.display_type = "WIRE"
        self._set_up(obj, _fit_of(solid), collider)
        return obj

    def add_marker(self, node: Node) -> Object:
        # A folder called Spawns does not make a spawn of every marker in it.
        is_mistaken = node.role is not Role.SPAWN and says_spawn(node.label)
        obj = self._new_object(
            node.label.rpartition("/")[2] if is_mistaken else node.label, None, ""
        )
        world = self._turn @ Matrix(node.world) @ self._turn.transposed()
        obj.location, obj.rotation_euler = world.translation, world.to_quaternion().to_euler()
        obj.empty_display_type = "ARROWS"
        editable_collider_settings(obj).shape = "NONE"
        return obj

    def _solid_mesh(self, name: str, form: Form, into_object: Matrix) -> Mesh:
        """Solids that differ only in their place and their turn share one."""
        linear = into_object @ Matrix(form.rows)
        key = id(form.mesh), form.radius, *(round(value, 5) for row in linear for value in row)
        if key not in self._meshes:
            if form.radius:
                points, corners, _, wires = round_triangles(*form.axis, form.radius, 32)
            else:
                points, corners, _, wires = form.mesh.triangles
                points = form.mapped(points)
            mesh = self._journal.made(bpy.data.meshes.new(fitted_name(name)))
            mesh.from_pydata(points, wires, corners)
            mesh.transform(into_object.to_4x4())
            if linear.is_negative and not form.radius:
                mesh.flip_normals()
            self._meshes[key] = mesh
        return self._meshes[key]


def _fit_of(solid: PlacedSolid) -> str:
    if solid.form.radius:
        return "CIRCLE" if len(set(solid.form.axis)) == 1 else "CAPSULE"
    return "HULL" if solid.is_convex else "OUTLINE"


def as_imported(
    report: FileReport, names: Mapping[int, str], arrived: Mapping[str, Collider]
) -> FileReport:
    """`names` has the object that each collider and marker became, by its `id`."""
    assert report.scene
    turn, tree = into_blender(report.scene), report.scene.tree

    def at(point: Vec3) -> Vec3:
        return transform_point(turn, point)

    def twin_of(part: Node | Collider) -> Node:
        if isinstance(part, Collider):
            shapes, node = [part], Node(part.label)
        else:
            family = islice(tree.family(part), _MOST_SHOWN)
            shapes = [shape for member in family for shape in member.colliders[:_MOST_SHOWN]]
            name = names.get(id(part), part.label)
            node = Node(name, world=chain(turn, part.world), drawing=part.drawing)
        own = [arrived[names[id(shape)]] for shape in shapes if names[id(shape)] in arrived]
        return replace(node, colliders=own)

    def translated(finding: Finding) -> Finding:
        nodes = tuple(map(twin_of, finding.pair or finding.nodes))
        objects = [name for n in nodes for name in (n.name, *(c.name for c in n.colliders))]
        details, figure = dict(finding.details), finding.figure
        if "point" in details:
            details["point"] = at(details["point"])
        if figure:
            figure = Figure(
                [(at(a), at(b), at(c)) for a, b, c in figure.triangles],
                [(at(a), at(b)) for a, b in figure.lines],
                figure.seen_from and at(figure.seen_from),
            )
        return Finding(
            finding.code,
            tuple(dict.fromkeys(objects)) or finding.objects,
            finding.message,
            details,
            nodes=nodes,
            severity=finding.severity,
            figure=figure,
        )

    findings = [*map(translated, report.findings)]
    return replace(report, findings=findings, scene=report.scene._replace(tree=Tree()))
