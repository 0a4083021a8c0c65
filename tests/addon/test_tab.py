"""The sidebar's layout and words, the menus, and the shortcut."""

import re

import bpy
import pytest
from arena import doubled
from layouts import drawn
from scenes import block, configure, select

import spirit_level
from spirit_level.addon import registration
from spirit_level.addon.check import results
from spirit_level.addon.check.results import latest
from spirit_level.addon.exchange.exporting import likely_colliders
from spirit_level.addon.exchange.importing import likely_layers
from spirit_level.addon.notes import Note, Outcome
from spirit_level.addon.ui.base import fitted, fitted_label
from spirit_level.addon.ui.captions import captions
from spirit_level.core.errors import SpiritLevelError

ops, types = bpy.ops.spirit_level, bpy.types
DRAWN = [cls for cls in registration._CLASSES if issubclass(cls, types.Panel | types.Menu)]
OPERATORS = {
    cls.bl_idname.partition(".")[2]: cls
    for cls in registration._CLASSES
    if issubclass(cls, types.Operator)
}


def settings():
    return bpy.context.scene.spirit_level


def a_session():
    """Takes the tab through its states, and names each."""
    yield "new"
    ops.audit_transforms()
    yield "sound"
    crate = block("Crate")
    ops.flag_overlaps()
    yield "no colliders"
    block("A wall with a name that takes up a whole line of the sidebar", location=(0.2, 0, 0))
    flipped = block("Flipped", location=(9, 0, 0), scale=(-1, 1, 1))
    configure(settings(), colliders="ALL")
    ops.add_layer()
    ops.flag_overlaps()
    yield "flagged"
    for state in ("an overlap", "a negative scale"):
        ops.step_finding()
        yield state
    select(crate)
    crate.location.x += 0.01
    bpy.context.view_layer.update()
    yield "out of date"
    doubled("Crate")
    ops.check_level()
    yield "checked"
    ops.step_finding()
    yield "a duplicate"
    ops.accept_pair()
    results.deactivate()
    yield "accepted"
    results.deactivate()
    results.list_notes(Outcome(0, [Note(flipped.name, "was left alone")]).groups)
    yield "notes"
    for plane in settings().bl_rna.properties["mirror_plane"].enum_items.keys():  # noqa: SIM118
        settings().mirror_plane = plane
        yield plane


def test_every_panel_and_menu_draws_in_every_state():
    for state in a_session():
        for cls in DRAWN:
            if not hasattr(cls, "poll") or cls.poll(bpy.context):
                assert drawn(cls) or (state, cls.bl_label) == ("new", "Findings"), (state, cls)


def test_no_button_moves_while_findings_are_worked_through():
    heights, lines = set(), set()
    for _ in a_session():
        if latest.findings:
            items = drawn(types.SPIRIT_LEVEL_PT_check)
            heights.add(items[-1].line)
            lines |= {item.line for item in items if item.name in ("step_finding", "accept_pair")}
    assert len(heights) == len(lines) == 1


def test_the_jobs_come_first_and_unfolded_with_no_empty_list():
    panels = [cls for cls in DRAWN if getattr(cls, "bl_region_type", "") == "UI"]
    tops = [cls for cls in panels if not hasattr(cls, "bl_parent_id")]
    unfolded = [cls for cls in tops if "DEFAULT_CLOSED" not in getattr(cls, "bl_options", ())]
    assert unfolded == tops[:5] and tops[-1].bl_label == "Benchmark"
    assert [drawn(cls)[0].name for cls in tops[:4]] == [
        "check_level",
        "reflect",
        "symmetrize",
        "audit_transforms",
    ]
    assert sum(drawn(cls)[-1].line + 1 for cls in tops[:4]) <= 8


def test_a_row_keeps_its_first_name_whole_and_a_button_its_words():
    assert fitted(["DoorFrame.001", "Cube.005"], 180) == "DoorFrame.001, Cube.005"
    assert fitted(["DoorFrame.001", "A wall with a very long name"], 100) == "DoorFrame.001"
    label = fitted_label('Move "A spawn with a very long name.004" Clear', 180)
    assert re.fullmatch(r'Move "A.*….*\.004" Clear', label)


def test_one_word_means_one_thing():
    names = [prop.name for prop in settings().bl_rna.properties]
    assert [name for name in names if re.search("Plane|Space", name)] == [
        "Show Plane",
        "Mirror Plane",
    ]
    texts = {item.text for _ in a_session() for cls in DRAWN for item in drawn(cls)}
    texts |= {cls.bl_label for cls in (*OPERATORS.values(), *DRAWN)} | set(names)
    assert not [text for text in texts if re.search("TRS|Audit|Handedness|Translation|Bake", text)]


def test_the_caption_says_what_the_state_is():
    said = {state: " ".join(text for text, _ in captions()) for state in a_session()}
    for state, words in {
        "sound": "All transforms are sound",
        "no colliders": "No collider was found",
        "flagged": "1 overlap, 1 mirrored",
        "an overlap": "overlap by 0.8 m",
        "a negative scale": '"Flipped" has a negative scale',
        "out of date": "Out of date",
        "checked": "2 errors",
        "a duplicate": "is a copy of",
        "accepted": "1 excused",
    }.items():
        assert words in said[state], state


def test_a_check_replaces_only_its_own_findings_and_live_spares_the_others():
    block("A-col"), block("B-col", location=(0.2, 0, 0))
    ops.flag_overlaps()
    stray = latest.findings[0]._replace(code="asymmetric", pair=(), details={}, objects=("A-col",))
    results.replace_findings(["asymmetric"], [stray], lambda _: [(0, 0, 0), (1, 0, 0)])
    settings().live = True
    ops.flag_overlaps()
    assert sorted(finding.code for finding in latest.findings) == ["asymmetric", "overlap"]
    assert latest.ghost == []
    results.activate(1)
    assert latest.ghost == [(0, 0, 0), (1, 0, 0)]
    assert [obj.name for obj in bpy.context.selected_objects] == ["A-col"]


@pytest.mark.parametrize("check", ["audit_transforms", "check_symmetry"])
def test_a_check_keeps_current_findings_and_drops_those_that_are_out_of_date(check):
    crate, _ = block("A-col", location=(3, 0, 0)), block("B-col", location=(3.2, 0, 0))
    ops.flag_overlaps()
    for step, is_kept in ((0, True), (5, False)):
        if step:
            crate.location.y += step
        getattr(ops, check)()
        assert any(finding.code == "overlap" for finding in latest.findings) == is_kept
        assert not any("Out of date" in text for text, _ in captions())


def test_repairing_a_finding_goes_on_to_the_next():
    block("A", scale=(-1, 1, 1)), block("B", location=(5, 0, 0), scale=(-1, 1, 1))
    ops.audit_transforms()
    ops.step_finding()
    ops.repair_transforms()
    assert [finding.objects for finding in latest.active_findings] == [("B",)]
    assert [obj.name for obj in bpy.context.selected_objects] == ["B"]


def offered(menu):
    """What the add-on adds to one of Blender's menus, with its submenus opened."""
    ours = [f for f in menu._dyn_ui_initialize() if f.__module__.startswith("spirit_level")]
    items = [item for draw in ours for item in drawn(draw)]
    inner = [i for item in items if item.kind == "menu" for i in drawn(getattr(types, item.name))]
    return {item.name: item.text for item in items + inner if item.kind == "operator"}


@pytest.mark.parametrize("menu", ["VIEW3D_MT_object", "VIEW3D_MT_object_context_menu"])
def test_the_object_menus_hold_the_words_that_people_search_for(menu):
    entries = offered(getattr(types, menu))
    for typed, operator in {
        "z-fighting": "check_level",
        "mirror": "reflect",
        "flip": "reflect",
        "mirror map": "symmetrize",
        "symmetry": "check_symmetry",
        "copy unity": "extract_trs",
        "paste": "apply_trs",
        "fix negative scale": "repair_transforms",
        "find shear": "audit_transforms",
        "collision": "flag_overlaps",
        "overlap": "flag_overlaps",
    }.items():
        words = entries[operator].lower().split()
        assert all(any(word.startswith(each) for word in words) for each in typed.split()), typed
    for operator, text in entries.items():
        assert text.startswith(OPERATORS[operator].bl_label), text


def test_the_file_menus_and_the_pie_are_filled():
    assert list(offered(types.TOPBAR_MT_file_import)) == ["import_colliders"]
    assert list(offered(types.TOPBAR_MT_file_export)) == ["export_colliders"]
    assert len({item.name for item in drawn(types.SPIRIT_LEVEL_MT_pie)}) == 8


def test_the_shortcut_and_the_menu_entries_leave_with_the_add_on():
    keymap = bpy.context.window_manager.keyconfigs.addon.keymaps["Object Mode"]
    (item,) = keymap.keymap_items
    assert (item.type, item.shift, item.alt, item.ctrl) == ("M", True, True, False)
    assert item.properties.name == types.SPIRIT_LEVEL_MT_pie.bl_idname
    spirit_level.unregister()
    assert not keymap.keymap_items and not offered(types.VIEW3D_MT_object_context_menu)


@pytest.mark.parametrize("operator", ["apply_trs", "import_colliders", "flag_overlaps"])
def test_a_file_browser_confirmed_with_no_name_is_no_error(operator, tmp_path):
    select(block("Crate"))
    assert getattr(ops, operator)(browse=True, filepath=f"{tmp_path}/") == {"CANCELLED"}
    assert not list(tmp_path.iterdir())


def test_the_export_dialog_offers_objects_that_can_be_exported(tmp_path):
    with pytest.raises(SpiritLevelError, match="no collider"):
        likely_colliders("XY", "MARKED")
    crate = block("Crate")
    offer = likely_colliders("XY", "MARKED")
    assert ops.export_colliders(filepath=str(tmp_path / "a.tscn"), colliders=offer) == {"FINISHED"}
    crate.name = "Crate-col"
    assert likely_colliders("XY", "MARKED") == "MARKED"


def test_the_dialog_of_a_dropped_map_offers_layers_that_collide(tmp_path):
    path = tmp_path / "plain.tmx"
    path.write_text(
        '<map orientation="orthogonal" width="2" height="1" tilewidth="8" tileheight="8">'
        '<tileset firstgid="1" name="a" tilewidth="8" tileheight="8" tilecount="1" columns="1"/>'
        '<layer name="Ground" width="2" height="1"><data encoding="csv">1,1</data></layer></map>'
    )
    assert ops.import_colliders(filepath=str(path), layers=likely_layers(path, "")) == {"FINISHED"}
    assert likely_layers(path, "Ground") == "Ground"
    path.write_text("<map")
    with pytest.raises(SpiritLevelError):
        likely_layers(path, "")


def test_the_choices_of_release_1_0_keep_their_identifiers_and_numbers():
    for key, identifiers in {
        "mirror_plane": "WORLD_X WORLD_Y WORLD_Z CURSOR OBJECT FACE VIEW CUSTOM",
        "mirror_space": "WORLD PARENT",
        "handedness": "BAKE POSE SCALE",
        "transform_space": "WORLD LOCAL",
        "plane": "XY XZ YZ",
        "colliders": "MARKED SELECTED ALL",
    }.items():
        items = settings().bl_rna.properties[key].enum_items
        assert [items[name].value for name in identifiers.split()] == list(
            range(len(identifiers.split()))
        )
