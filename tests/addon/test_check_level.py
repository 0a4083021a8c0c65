"""Check Level by its operators: the list, each fix, and Accept."""

import json

import bpy
import pytest
from arena import FAULTS, doubled, slab, sound_arena
from layouts import drawn
from mathutils import Vector
from scenes import add, block, collection, constraint, instancer, select

from spirit_level.addon.check import framing, results
from spirit_level.addon.check.live import monitor
from spirit_level.addon.check.results import latest, lists
from spirit_level.addon.check.rows import Heading
from spirit_level.addon.ui.captions import captions
from spirit_level.cli import main
from spirit_level.core.rules.registry import RULES

ops = bpy.ops.spirit_level
BUTTONS = {
    "duplicate": 'Delete "Bench.001"',
    "stuck": 'Move "Red Spawn" Clear',
    "flicker": "Rug",
    "collider_off": 'Put "UCX_Barrel" Back',
    "mirrored": 'Repair "Sign"',
}


def errors():
    ops.check_level()
    return [finding.code for finding in latest.whole.report.errors]


def state():
    bpy.context.view_layer.update()
    return {obj.name: [*map(tuple, obj.matrix_world)] for obj in bpy.data.objects}


def named(name):
    return bpy.data.objects[name]


def test_a_sound_arena_has_no_error_and_its_notes_are_folded(tmp_path):
    sound_arena()
    before = state()
    assert ops.check_level(filepath=str(tmp_path / "report.json")) == {"FINISHED"}
    (file,) = json.loads((tmp_path / "report.json").read_text())["files"]
    assert {finding["severity"] for finding in file["findings"]} == {"note"}
    assert not latest.listed
    assert all(isinstance(line, Heading) and not line.is_open for line in latest.lines)
    assert state() == before
    lists().active_line = 0
    assert latest.listed


@pytest.mark.parametrize("code", FAULTS)
def test_a_fault_is_one_error_that_is_told_and_can_be_accepted_for_good(code, tmp_path):
    sound_arena()
    FAULTS[code]()
    assert errors() == [code]
    ops.step_finding()
    assert RULES[code].why.replace("`", "") in " ".join(text for text, _ in captions())
    assert latest.lines[0].label == RULES[code].label
    ops.accept_pair()
    assert not latest.whole.report.errors
    for obj in list(bpy.data.objects):
        obj.name = obj.name.replace("a", "aa")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "level.blend"))
    named("PlaayerStaart").name = "PlayerStart"
    for obj in bpy.data.objects:
        obj.name = obj.name.replace("Spaawn", "Spawn")
    assert errors() == []
    assert latest.whole.report.excused == 1
    ops.remove_accepted_pair(is_finding=True)
    assert [finding.code for finding in latest.whole.report.errors] == [code]


@pytest.mark.parametrize("code", BUTTONS)
def test_a_fix_is_one_named_button_and_one_undo_step(code):
    sound_arena()
    FAULTS[code]()
    before = state()
    bpy.ops.ed.undo_push()
    errors()
    ops.step_finding()
    items = drawn(bpy.types.SPIRIT_LEVEL_PT_check)
    assert [item for item in items if item.name == "fix_finding" and BUTTONS[code] in item.text]
    assert ops.fix_finding("EXEC_DEFAULT", True) == {"FINISHED"}
    assert not latest.whole.report.errors
    assert len(before.keys() - state().keys() | changed(before)) == 1
    bpy.ops.ed.undo()
    assert state() == before


def test_a_prop_that_was_doubled_with_its_loose_collider_is_one_finding_and_one_fix():
    sound_arena()
    before = state()
    for name in ("UCX_Barrel", "Barrel"):
        doubled(name)
    assert errors() == ["duplicate"]
    ops.fix_finding()
    assert state() == before


def changed(before):
    return {name for name, matrix in state().items() if matrix != before[name]}


def test_a_fix_does_nothing_on_old_news():
    sound_arena()
    copy = doubled("Bench")
    errors()
    copy.location.x += 5
    with pytest.raises(RuntimeError, match="out of date"):
        ops.fix_finding()
    assert "Bench.001" in bpy.data.objects


@pytest.mark.parametrize(
    ("hold", "cause"),
    [
        (lambda obj: setattr(obj, "lock_location", [True] * 3), "locked"),
        (lambda obj: setattr(obj.spirit_level, "fixed", True), "fixed"),
    ],
)
def test_a_fix_that_cannot_be_made_says_why_and_changes_nothing(hold, cause):
    sound_arena()
    hold(FAULTS["stuck"]())
    before = state()
    errors()
    with pytest.raises(RuntimeError, match=f'"Red Spawn" was not moved.*{cause}'):
        ops.fix_finding()
    assert state() == before


def test_a_copy_that_something_uses_is_kept():
    sound_arena()
    constraint(add("Camera Rig"), "TRACK_TO", target=doubled("Bench"))
    errors()
    with pytest.raises(RuntimeError, match='"Camera Rig" uses it'):
        ops.fix_finding()


def test_a_fix_tells_of_the_error_that_it_makes():
    sound_arena()
    FAULTS["collider_off"]()
    add("Spawn", location=(6, -3, 0))
    assert errors() == ["collider_off"]
    ops.fix_finding()
    (group,) = latest.notes
    assert group.warning and "has a new error" in group.message() and group.names == ["Spawn"]


def test_a_fault_in_a_prefab_is_accepted_wherever_it_is_placed():
    sound_arena()
    slab("Twin", (0, 0, 3), (1, 1, 1), scale=(-1, 1, 1), into=bpy.data.collections["Bench"])
    instancer("Other", bpy.data.collections["Bench"], location=(4, -7, 0))
    assert errors() == ["mirrored"]
    ops.accept_pair()
    assert errors() == []


def test_it_follows_the_settings_file_and_the_players_size(tmp_path):
    sound_arena()
    slab("Roof-col", (0, 0, 2.6), (3, 3, 0.2))
    FAULTS["duplicate"]()
    (tmp_path / "spirit-level.toml").write_text('ignore = ["duplicate"]\n')
    (tmp_path / "levels").mkdir()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "levels" / "arena.blend"))
    assert errors() == []
    bpy.context.scene.spirit_level.player_height = 3
    assert errors() == ["stuck"]
    (tmp_path / "spirit-level.toml").write_text('ignor = ["duplicate"]\n')
    with pytest.raises(RuntimeError, match="ignor"):
        ops.check_level()


def test_copies_that_are_out_of_date_are_an_error_and_one_fault_is_not_two():
    half = collection("Half")
    for name in ("Crate", "Crate.001"):
        block(name, into=half, location=(3, 1, 0))
    ops.symmetrize(collection="Half")
    assert errors() == ["duplicate"]
    ops.fix_finding()
    assert (len(bpy.data.objects), latest.findings, latest.notes) == (2, [], [])
    named("Crate").location.y += 3
    assert "asymmetric" in errors()
    ops.symmetrize(collection="Half")
    assert errors() == []


def test_live_leaves_its_list_alone_until_live_is_turned_on_again():
    sound_arena()
    FAULTS["stuck"]()
    settings = bpy.context.scene.spirit_level
    settings.live = True
    monitor.refresh()
    errors()
    named("Pillar-col").location.x += 0.1
    monitor.refresh()
    assert latest.listed[0][0].code == "stuck" and monitor.out_of_date
    for settings.live in (False, True):
        monitor.refresh()
    assert {finding.code for finding in latest.findings} == {"overlap"}


def test_bodies_overlap_unless_a_joint_holds_them_and_separate_parts_them():
    sound_arena()
    for name, x in (("A", 0), ("B", 0.8)):
        select(block(name, location=(x, 4, 0.5)))
        bpy.ops.rigidbody.object_add(type="ACTIVE")
    assert errors() == ["overlap"]
    select(hinge := add("Hinge"))
    bpy.ops.rigidbody.constraint_add(type="HINGE")
    joint = hinge.rigid_body_constraint
    joint.object1, joint.object2, joint.disable_collisions = named("A"), named("B"), True
    assert errors() == []
    joint.disable_collisions = False
    errors()
    ops.step_finding()
    assert latest.focus.distance == pytest.approx(0.2, abs=1e-3)
    ops.separate(first="A", second="B")
    assert not latest.whole.report.errors


@pytest.mark.parametrize("code", ["stuck", "duplicate"])
def test_the_eye_is_in_the_open_and_above_the_floor(code):
    sound_arena()
    FAULTS[code]()
    errors()
    results.activate(0)
    for now in ((1, 0, 0.3), (0, 0.1, -1)):  # Along the wall, and from below.
        direction, room = framing.clearest_side(latest.focus, Vector(now).normalized(), 5)
        eye = Vector(latest.focus.point) + direction * room
        assert room == 5 and eye.z > 1
        assert not any(c.solid.holds(eye[:]) for c in latest.whole.report.colliders)


def test_an_export_warns_of_copies_that_are_out_of_date(tmp_path, capfd):
    crate = block("Crate-col", into=collection("Half"), location=(3, 1, 0))
    ops.symmetrize(collection="Half")
    crate.location.y += 1
    ops.export_colliders(filepath=str(tmp_path / "level.tscn"))
    assert 'copies of "Half" are out of date' in capfd.readouterr().out


def test_the_command_gives_the_buttons_report_and_keeps_all_pairs(tmp_path):
    sound_arena()
    for plant in FAULTS.values():
        plant()
    slab("Zone-col", (-6, 0, 1), (2, 2, 1)).spirit_level.body = "AREA"
    bpy.context.scene.spirit_level.ignore_as_engine = True
    path, report = str(tmp_path / "arena.blend"), tmp_path / "report.json"
    bpy.ops.wm.save_as_mainfile(filepath=path)

    def findings():
        return json.loads(report.read_text())["files"][0]["findings"]

    ops.check_level(filepath=str(report))
    by_button = findings()
    assert main(["check", path, "--format", "json", "-o", str(report)]) == 1
    assert findings() == by_button
    pair = ["Crate-convcolonly", "Zone-col"]
    assert pair not in [finding["objects"] for finding in by_button]
    main(["check", path, "--all-pairs", "--format", "json", "-o", str(report)])
    assert pair in [finding["objects"] for finding in findings()]


def test_a_finding_is_looked_at_from_a_side_that_is_open():
    sound_arena()
    FAULTS["flicker"]()
    slab("Screen", (4, -1, 5), (12, 0.2, 10))
    errors()
    results.activate(0)
    behind_the_screen = Vector((0, -1, 0.6)).normalized()
    direction, room = framing.clearest_side(latest.focus, behind_the_screen, 8)
    eye, point = Vector(latest.focus.point) + direction * room * 0.9, Vector(latest.focus.point)
    hit = bpy.context.scene.ray_cast(bpy.context.evaluated_depsgraph_get(), eye, point - eye)
    assert hit[4].name in ("Rug", "Floor-col") and (hit[1] - point).length < 0.01
    assert room > 4
