"""Takes the findings of real levels to none, by buttons alone. It reads ../shared/data.

tests/window/run SCREENSHOT_FOLDER real_levels
"""

import json
import math
import sys
from pathlib import Path

import bpy
from mathutils import Quaternion

sys.path.append(str(Path(__file__).parent))
from screen import (
    DATA,
    click,
    drive,
    finished,
    in_view,
    module,
    more_fixes,
    open_tab,
    picture,
    press,
)


def places():
    return {obj.name: obj.matrix_world.translation.copy() for obj in bpy.context.scene.objects}


def clear_findings(name):
    """Separates a pair where that is a short move and has not been tried, and else accepts it."""
    latest, tried, counts = module("results").latest, set(), {"separate(": 0, "accept_pair": 0}
    yield from click("step_finding", "step=1")
    while latest.findings:
        finding, focus, before = latest.active_findings[0], latest.focus, places()
        assert {obj.name for obj in bpy.context.selected_objects} == {
            name for name in finding.objects if bpy.data.objects[name].visible_get()
        }
        if sum(counts.values()) in (0, 8, 20):
            picture(f"{name}_{sum(counts.values())}")
        short = 0 < focus.distance < min(collider.size for collider in finding.pair) / 4
        button = "separate(" if short and focus.mover not in tried else "accept_pair"
        tried.add(focus.mover)
        yield from click(button)
        yield from finished()
        counts[button] += 1
        moved = {key for key, place in places().items() if (place - before[key]).length > 1e-6}
        mover = bpy.data.objects[focus.mover]
        asked = {obj.name for obj in (mover, *mover.children_recursive)}
        assert moved == (asked if button == "separate(" else set()), (finding.message, moved)
        if moved:
            distance = (places()[focus.mover] - before[focus.mover]).length
            assert math.isclose(distance, focus.distance, abs_tol=1e-4)
    yield 0.5
    picture(f"{name}_clear")
    print(name, counts, flush=True)


def thicket():
    yield from press("ESC")
    bpy.ops.wm.read_homefile(use_empty=True, load_ui=False)
    yield 1
    for record in json.loads((DATA / "levels" / "thicket.json").read_text())["colliders"]:
        ring = record.get("points") or _ring_of(record)
        mesh = bpy.data.meshes.new(record["name"])
        mesh.from_pydata(
            [(x - ring[0][0], y - ring[0][1], 0) for x, y in ring], [], [range(len(ring))]
        )
        obj = bpy.data.objects.new(record["name"], mesh)
        obj.location, obj.spirit_level.shape = (
            (*ring[0], 0),
            "CIRCLE" if "radius" in record else "OUTLINE",
        )
        bpy.context.scene.collection.objects.link(obj)
    with in_view():
        view = bpy.context.space_data.region_3d
        view.view_rotation, view.view_perspective = Quaternion(), "ORTHO"
    yield from open_tab()
    yield from click("flag_overlaps")
    yield from finished()
    assert (len(module("results").latest.findings), bpy.context.scene.spirit_level.space) == (
        71,
        "FLAT",
    )
    yield from clear_findings("thicket")


def _ring_of(record):
    (x, y), (w, h) = record["center"], record.get("size") or [2 * record["radius"]] * 2
    corners = (
        ((-1, -1), (1, -1), (1, 1), (-1, 1))
        if "size" in record
        else ((1, 0), (0, 1), (-1, 0), (0, -1))
    )
    return [(x + u * w / 2, y + v * h / 2) for u, v in corners]


def top_down():
    yield from press("ESC")
    bpy.ops.wm.open_mainfile(filepath=str(DATA / "levels-3d" / "top_down.blend"), load_ui=False)
    yield 1
    with in_view():
        bpy.context.space_data.region_3d.view_rotation = Quaternion(
            (0.85, 0.42, 0.14, 0.28)
        ).normalized()
    yield from open_tab()
    yield from click("flag_overlaps")
    yield from finished()
    picture("top_down_offer")
    yield from click("flag_overlaps", "PHYSICS")
    yield from finished()
    assert bpy.context.scene.spirit_level.space == "SOLID"
    picture("top_down_flagged")
    before = places()
    yield from more_fixes("ONE")  # Separate Selected.
    yield 2
    picture("top_down_selection")
    yield from press("ESC")
    assert places() == before
    yield from clear_findings("top_down")


if __name__ == "__main__":
    bpy.context.preferences.system.viewport_aa = "OFF"  # It is slow without a graphics card.
    drive(thicket, top_down)
