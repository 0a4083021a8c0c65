"""Godot 3's TileMap."""

from collections.abc import Callable, Iterator
from functools import partial
from math import floor

from ...errors import ParseError
from ...flat.outline.placing import Affine
from ...flat.predicates import Vec2
from ...scene.physics import BodyKind, Physics
from ..figures import TRANSPOSE, chained, flipping, mapped, translation, untranslated
from ..linked_files import png_size
from .classes import bits_of
from .resources import Fields, UnsupportedError
from .shapes_2d import shape_of
from .syntax import Call
from .tiles import Tile, TileLayer, TileShape, cells_in, packed_integers

_HORIZONTAL, _VERTICAL, _TRANSPOSED = (1 << bit for bit in (29, 30, 31))
_ISOMETRIC, _CUSTOM = 1, 2
_TOP_LEFT, _CENTER, _BOTTOM_LEFT = range(3)
# By `cell_half_offset`: how far odd rows move along x, and odd columns along y, in cells.
_HALF_OFFSETS = {0: (0.5, 0.0), 1: (0.0, 0.5), 3: (-0.5, 0.0), 4: (0.0, -0.5)}


def layers_of(node: Fields, tile_set: Fields) -> Iterator[TileLayer]:
    layout = "Ihh" if node.integer("format") else "I"  # Godot 3.0 had no autotile coordinates.
    cells = cells_in(packed_integers(node, "tile_data"), layout)
    yield TileLayer("", cells, _corners(node), partial(_tile, node, tile_set))


def _cell_size(node: Fields) -> tuple[int, int]:
    width, height = node.vector("cell_size", (64, 64))
    return int(width), int(height)


def _corners(node: Fields) -> Callable[[int, int], Vec2]:
    (width, height), mode = _cell_size(node), node.integer("mode")
    axes, shift = (width, 0.0, 0.0, 0.0, height, 0.0), (0.0, 0.0)
    if mode == _ISOMETRIC:
        axes, shift = (width / 2, -width / 2, 0.0, height / 2, height / 2, 0.0), (-width / 2, 0.0)
    elif mode == _CUSTOM:
        axes = node.transform("cell_custom_transform", (64.0, 0.0, 0.0, 0.0, 64.0, 0.0))
        shift = min(axes[0], axes[1], 0.0), min(axes[3], axes[4], 0.0)
    odd_row, odd_column = _HALF_OFFSETS.get(node.integer("cell_half_offset", 2), (0.0, 0.0))
    side = 1 if node.flag("cell_y_sort") else max(node.integer("cell_quadrant_size", 16), 1)

    def exact(column: int, row: int) -> Vec2:
        x, y = mapped((column + row % 2 * odd_row, row + column % 2 * odd_column), axes)
        return x + shift[0], y + shift[1]

    def corner(column: int, row: int) -> Vec2:
        """Godot puts a cell a whole number of pixels from the first of its quadrant."""
        (x, y), (x0, y0) = exact(column, row), exact(column // side * side, row // side * side)
        return x0 + floor(x - x0), y0 + floor(y - y0)

    return corner


def _tile(node: Fields, tile_set: Fields, cell: tuple[int, ...]) -> Tile:
    flagged, coordinate = cell[0], cell[1:] or (0, 0)
    number = flagged % _HORIZONTAL
    name = f"{tile_set.value(f'{number}/name') or 'tile'} ({number})"
    if tile_set.value(f"{number}/texture") is None:
        return Tile(name, exists=tile_set.value(f"{number}/name") is not None)
    entries = _shape_entries(tile_set, number)
    if tile_set.integer(f"{number}/tile_mode"):
        name += " {}:{}".format(*coordinate)
        entries = [entry for entry in entries if entry.vector("autotile_coord") == coordinate]
    moving = node.flag("collision_use_kinematic")
    kind, node_type = (BodyKind.MOVING, "KinematicBody2D") if moving else (BodyKind.STATIC, "")
    physics = Physics(kind, *bits_of(node), None, node_type)
    shapes = []
    for entry in entries:
        if resource := entry.resource("shape"):
            own = entry.transform("shape_transform", translation(*entry.vector("shape_offset")))
            transform = _in_cell(own, flagged, partial(_tile_size, tile_set, number), node)
            one_way = transform if entry.flag("one_way") else None
            shapes.append(TileShape(partial(shape_of, resource), transform, physics, one_way))
    return Tile(name, shapes)


def _shape_entries(tile_set: Fields, number: int) -> list[Fields]:
    """Older files list bare shapes, or give one shape, and keep the rest on the tile."""
    keys = {"shape_transform": "shape_transform", "shape_offset": "shape_offset"}
    keys["one_way"] = "shape_one_way"
    shared = {key: tile_set.value(f"{number}/{stored}") for key, stored in keys.items()}
    listed = tile_set.value(f"{number}/shapes")
    if listed is None:
        listed = [tile_set.value(f"{number}/shape")]
    if not isinstance(listed, list):
        raise ParseError(f"'{number}/shapes' must be a list")
    document = tile_set.layers[0][1]
    entries = (entry if isinstance(entry, dict) else {"shape": entry} for entry in listed)
    return [Fields("", ((shared | entry, document),)) for entry in entries]


def _tile_size(tile_set: Fields, number: int) -> Vec2:
    if tile_set.integer(f"{number}/tile_mode"):
        return tile_set.vector(f"{number}/autotile/tile_size", (64, 64))
    if any(region := tile_set.numbers(f"{number}/region", 4)):
        return region[2], region[3]
    texture = tile_set.value(f"{number}/texture")
    is_file = isinstance(texture, Call) and texture.name == "ExtResource"
    link = tile_set.link(f"{number}/texture") if is_file else None
    if size := link and png_size(link.file()):
        return size
    raise UnsupportedError(f"tile {number} has no region, and its texture is no PNG that is found")


def _in_cell(own: Affine, flags: int, tile_size: Callable[[], Vec2], node: Fields) -> Affine:
    """A shape's transform once its tile is flipped within its own size, and perhaps centred."""
    centred = node.flag("centered_textures")
    horizontal, vertical, transposed = (
        bool(flags & f) for f in (_HORIZONTAL, _VERTICAL, _TRANSPOSED)
    )
    width, height = tile_size() if centred or horizontal or vertical else (0.0, 0.0)
    (x, y), (cell_width, cell_height) = (own[2], own[5]), _cell_size(node)
    anchor = _TOP_LEFT
    if node.flag("compatibility_mode") and not centred:  # As Godot 3.1 placed them.
        anchor = node.integer("cell_tile_origin")
        x += cell_width // 2 * (anchor == _CENTER)
        y += {_CENTER: cell_height // 2, _BOTTOM_LEFT: cell_height}.get(anchor, 0)
        if height > width and (horizontal if transposed else vertical):
            y += height - width
        elif width > height and (vertical if transposed else horizontal):
            x += width - height
    turn = flipping(horizontal, vertical)
    if transposed:
        x, y, width, height, turn = y, x, height, width, chained(turn, TRANSPOSE)
    if horizontal:
        x = width - (x / 2 if anchor == _CENTER else x)
    if vertical:
        y = height - y if anchor == _TOP_LEFT else height + y
    if centred:
        x, y = x + cell_width // 2 - int(width / 2), y + cell_height // 2 - int(height / 2)
    return chained(translation(x, y), turn, untranslated(own))
