"""The real Tiled and Godot levels of the shared data, and shapes as shapely holds them."""

import shapely
from shapely import affinity

from spirit_level import core

NATIVE_LEVELS = [
    "godot3/isometric/dungeon.tscn",
    "godot3/made/level.tscn",
    "godot3/platformer/src/Level/Level.tscn",
    "godot3/professor-pinball/Table.tscn",
    "godot4/isometric/dungeon.tscn",
    "godot4/kinematic_character/world.tscn",
    "godot4/made/level.tscn",
    "godot4/physics_platformer/stage.tscn",
    "godot4/platformer/level/level.tscn",
    "godot4/platformer_4.2/level/level.tscn",
    "godot4/tiny-mmo/source/common/gameplay/maps/maps/fungus_cave/fungus_cave.tscn",
    "godot4/tiny-mmo/source/common/gameplay/maps/maps/spar_house/inside_map.tscn",
    "tiled/excalibur-tests/orthogonal-complex.tmj",
    "tiled/excalibur/isometric/isometric.tmx",
    "tiled/excalibur/orthogonal-infinite/orthogonal-infinite.tmx",
    "tiled/excalibur/orthogonal/orthogonal.tmx",
    "tiled/made/flips.tmx",
    "tiled/quilly/map/map1.tmx",
    "tiled/silly-sam/maps/cliff.tmx",
    "tiled/sti/tmx/objects.tmx",
    "tiled/sticker-knight/map/sandbox2.tmx",
    "tiled/thicket/Thicket.tmx",
]


def region(shape):
    if isinstance(shape, core.Rect):
        (x, y), (width, height) = shape.center, shape.size
        box = shapely.box(x - width / 2, y - height / 2, x + width / 2, y + height / 2)
        return affinity.rotate(box, shape.angle, use_radians=True)
    if isinstance(shape, core.Circle):
        return shapely.Point(shape.center).buffer(shape.radius, quad_segs=256)
    if isinstance(shape, core.Capsule):
        return shapely.LineString([shape.a, shape.b]).buffer(shape.radius, quad_segs=256)
    if isinstance(shape, core.Compound):
        return shapely.union_all([region(part) for part in shape.parts])
    return shapely.Polygon(shape.points, shape.holes)
