"""The 3D shapes that a scene's physics would hold, and the meshes that it draws."""

from ...errors import GeometryError, ParseError
from ...maths.linalg import IDENTITY, Matrix, Vec3, chain, linear_part, translation_matrix
from ...scene.collider import Collider, Place
from ...scene.node import Drawing
from ...scene.physics import BodyKind, Physics
from ...solid.boxes import box_of, grown
from ...solid.protocol import Solid
from . import csg, grid_maps
from .classes import SHAPES_3D, UNREAD_CLASSES, VIEWPORTS, bits_of, has_solids
from .grid_maps import Cell
from .materials import UnreadMaterial, material_of
from .meshes import as_shown_by, drawing_of, joined, mesh_in
from .reading import Reading
from .resources import Fields, UnsupportedError
from .shapes_3d import maker_of, polygon_maker
from .walk import Placed

MAX_SOLIDS = 1_000_000
MAX_GRID_TRIANGLES = 50_000
_NO_VOLUME = "rays and empty shapes have no volume, and are left out"
_GODOT_3 = "the 3D nodes of Godot 3 are not read; open the project in Godot 4"
_OWN_WORLD = "it has a 3D world of its own, which is not checked with the level"


class SolidColliders:
    def __init__(self, reading: Reading) -> None:
        self._reading, self._builder = reading, reading.builder
        self.colliders: list[Collider] = []

    def read(self) -> None:
        reading = self._reading
        elsewhere: set[Placed] = set()
        for placed in reading.nodes:
            fields = placed.fields
            if fields.type in VIEWPORTS and fields.flag("own_world_3d"):
                elsewhere.update(placed.family())
                reading.helpers.add(placed)
                if any(has_solids(it.fields) for it in placed.family()):
                    reading.leave_unread(placed, UnsupportedError(_OWN_WORLD), may_collide=False)
            elif has_solids(fields) and placed not in elsewhere:
                only_draws = fields.type.startswith(("MeshInstance", "MultiMesh"))
                with reading.at(placed, may_collide=not only_draws):
                    self._read_node(placed)

    def _read_node(self, placed: Placed) -> None:
        fields = placed.fields
        if fields.is_godot_3:
            raise UnsupportedError(_GODOT_3, self._reading.document.path.name)
        if fields.type in UNREAD_CLASSES:
            raise UnsupportedError(UNREAD_CLASSES[fields.type])
        if fields.type in SHAPES_3D:
            self._read_shape(placed)
        elif fields.type == "GridMap":
            self._read_grid(placed)
        elif not csg.is_csg(placed):
            self._draw(placed, drawing_of(fields))
        elif not csg.is_csg(placed.parent):
            self._read_csg(placed)

    def _draw(self, placed: Placed, drawing: Drawing | None) -> None:
        if not drawing:
            return
        for material in drawing.materials:
            if isinstance(key := material.key, UnreadMaterial):
                error = UnsupportedError(key.reason, key.file)
                self._reading.leave_unread(placed, error, may_collide=False)
        is_shown = drawing.is_shown and placed.is_visible
        self._reading.drawings[placed] = drawing if is_shown else drawing._replace(is_shown=False)

    def _add(self, placed: Placed, solid: Solid, body: str, physics: Physics, layer: str) -> None:
        self._reserve(1)
        self.colliders.append(
            Collider(placed.path, solid, "", layer, body, None, physics, "", placed.place)
        )

    def _reserve(self, count: int) -> None:
        if len(self.colliders) + count > MAX_SOLIDS:
            raise ParseError(f"it takes the level over the limit of {MAX_SOLIDS:,} 3D shapes")

    def _read_shape(self, placed: Placed) -> None:
        if not (body := self._reading.body_for(placed)):
            return
        if placed.fields.type == "CollisionPolygon3D":
            make = polygon_maker(placed.fields)
        elif resource := placed.fields.resource("shape"):
            make = maker_of(resource)
        else:
            return
        if not make:
            self._builder.leave_out(placed.path, _NO_VOLUME)
            return
        world = chain(body.placed.world, placed.local) if placed.is_top_level else placed.world
        self._add(placed, make(world), body.placed.path, body.physics, body.layer)

    def _read_csg(self, root: Placed) -> None:
        reading = self._reading
        collides = root.fields.flag("use_collision") and self._builder.collides(root.path)
        physics = Physics(BodyKind.STATIC, *bits_of(root.fields))
        drawn: list[tuple[Drawing, Matrix]] = []
        for piece in csg.pieces_of(root, IDENTITY, reading.helpers):
            if error := piece.error:
                bounds = piece.solid.bounds if piece.solid else None
                reading.leave_unread(piece.placed, error, bounds, collides)
            elif piece.drawing and piece.solid:
                drawn.append((piece.drawing, piece.within_root))
                if collides:
                    self._add(piece.placed, piece.solid, root.path, physics, "")
        if not drawn:
            return
        # A union leaves no face inside another, so its pieces cannot flicker against each other.
        drawing = drawn[0][0] if len(drawn) == 1 and drawn[0][1] is IDENTITY else joined(drawn)
        if override := material_of(*root.fields.find("material_override")):
            drawing = drawing._replace(materials=(override,) * len(drawing.materials))
        self._draw(root, as_shown_by(root.fields, drawing))

    def _read_grid(self, placed: Placed) -> None:
        grid, reading = placed.fields, self._reading
        if not (uses := grid_maps.cells_of(grid)):
            return
        try:
            library = grid.resource("mesh_library")
        except UnsupportedError as error:
            centres = grid_maps.centres_of(grid, [cell for it in uses.values() for cell in it])
            reach = 1.5 * max(grid.vector_3d("cell_size", (2.0, 2.0, 2.0)))
            error.bounds = tuple(grown(box_of(centres), reach))
            raise
        if not library:
            self._builder.warn(f'"{placed.path}" has no mesh library, so its cells do not collide')
            return
        items = grid_maps.items_of(library)
        if lacking := [use for use in uses if use.item not in items]:
            count, first = sum(len(uses[use]) for use in lacking), uses[lacking[0]][0]
            more = f", and so do {count - 1:,} more cells" if count > 1 else ""
            cause = f"cell {first} holds item {lacking[0].item}, which its mesh library lacks{more}"
            self._builder.refuse(placed.path, cause, placed.place._replace(cell=first))
        uses = {use: cells for use, cells in uses.items() if use.item in items}
        if self._builder.collides(placed.path):
            for use, cells in uses.items():
                with reading.at(placed):
                    self._add_cells(placed, library, use, cells)
        with reading.at(placed, may_collide=False):
            self._draw(placed, _grid_drawing(grid, library, uses))

    def _add_cells(
        self, placed: Placed, library: Fields, use: grid_maps.Use, cells: list[Cell]
    ) -> None:
        grid, path, line = placed.fields, placed.path, placed.line
        turn = chain(linear_part(placed.world), grid_maps.turn_of(grid, use))
        shapes = [(maker_of(shape), at) for shape, at in grid_maps.shapes_of(library, use.item)]
        item = f"{library.value(f'item/{use.item}/name') or 'item'} ({use.item})"
        try:
            solids = [make(chain(turn, at)) for make, at in shapes if make]
        except GeometryError as error:
            raise GeometryError(f"{item}: {error}") from None
        self._reserve(len(solids) * len(cells))
        physics = Physics(BodyKind.STATIC, *bits_of(grid))
        positions = _mapped(placed.world, grid_maps.centres_of(grid, cells))
        places = [
            Place(line, at, path, path, cell) for at, cell in zip(positions, cells, strict=True)
        ]
        for number, solid in enumerate(solids, 1):
            suffix = f" #{number}" if len(solids) > 1 else ""
            tile = self._builder.unique(item)
            self.colliders += [
                Collider(
                    f"{path} {place.cell}{suffix}",
                    solid.moved(position),
                    "",
                    path,
                    path,
                    None,
                    physics,
                    tile,
                    place,
                )
                for position, place in zip(positions, places, strict=True)
            ]


def _mapped(matrix: Matrix, points: list[Vec3]) -> list[Vec3]:
    (a, b, c, u), (d, e, f, v), (g, h, i, w) = matrix[:3]
    return [
        (a * x + b * y + c * z + u, d * x + e * y + f * z + v, g * x + h * y + i * z + w)
        for x, y, z in points
    ]


def _grid_drawing(
    grid: Fields, library: Fields, uses: dict[grid_maps.Use, list[Cell]]
) -> Drawing | None:
    drawn = {use: it for use in uses if (it := mesh_in(library, f"item/{use.item}/mesh"))}
    count = sum(len(it.mesh.triangles.corners) * len(uses[use]) for use, it in drawn.items())
    if count > MAX_GRID_TRIANGLES:
        limit = f"the limit of {MAX_GRID_TRIANGLES:,} triangles"
        raise UnsupportedError(f"its shapes are read, but the meshes of its cells are over {limit}")
    parts: list[tuple[Drawing, Matrix]] = []
    for use, drawing in drawn.items():
        own = chain(grid_maps.turn_of(grid, use), grid_maps.mesh_matrix(library, use.item))
        centres = grid_maps.centres_of(grid, uses[use])
        parts += [(drawing, chain(translation_matrix(centre), own)) for centre in centres]
    return joined(parts) if parts else None
