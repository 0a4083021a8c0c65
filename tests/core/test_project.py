"""The files of one run, which levels share."""

import pytest
from editor_files import SQUARE, body, link, node, tscn, write

from spirit_level.core import read_level
from spirit_level.core.formats import project as project_module
from spirit_level.core.formats.godot.syntax import parse_sections
from spirit_level.core.formats.project import Project


@pytest.fixture
def opened(monkeypatch):
    names, read_text = [], project_module.read_text

    def counting(path):
        names.append(path.name)
        return read_text(path)

    monkeypatch.setattr(project_module, "read_text", counting)
    return names


def levels(folder, count):
    tscn(folder, SQUARE, body("/Crate"), file="crate.tscn")
    parts = link(1, "res://crate.tscn"), node("/Level", "Node2D"), node("Crate", instance=1)
    return [tscn(folder, *parts, file=f"{number}.tscn") for number in range(count)]


def test_a_shared_scene_is_read_once_even_when_nothing_else_is_kept(tmp_path, opened, monkeypatch):
    monkeypatch.setattr(project_module, "_KEPT_BYTES", 0)
    project, paths = Project(), levels(tmp_path, 3)
    for path in (*paths, paths[0]):
        assert len(read_level(path, project=project).colliders) == 1
    assert opened == ["0.tscn", "crate.tscn", "1.tscn", "2.tscn", "0.tscn"]


def test_unsaved_text_stands_in_for_a_linked_file(tmp_path):
    (path,), crate = levels(tmp_path, 1), tmp_path / "crate.tscn"
    moved = crate.read_text().replace(
        '"StaticBody2D"]', '"StaticBody2D"]\nposition = Vector2(5, 0)'
    )
    (collider,) = read_level(path, project=Project({crate: moved})).colliders
    assert collider.shape.bounds == (-5, -10, 15, 10)


def test_a_moved_model_is_found_by_the_uid_in_its_import_file(tmp_path):
    write(tmp_path / "project.godot", "")
    model = write(tmp_path / "art/rock.glb", "")
    write(tmp_path / "art/rock.glb.import", '[remap]\n\nimporter="scene"\nuid="uid://rock"\n')
    assert Project().godot_file(tmp_path, "res://old/rock.glb", "uid://rock") == model


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_spans_are_those_of_the_text_as_it_is_saved(newline):
    lines = ["\ufeff[gd_scene format=3]", '[ node name = "A" ]', "a = 1 ; b", "c = [", '"]"]  ', ""]
    text = newline.join(lines)
    section = parse_sections(text)[1]
    spans = section.attribute_spans() | section.properties.spans
    assert {text[key:start]: text[start:end] for key, start, end in spans.values()} == {
        "name = ": '"A"',
        "a = ": "1",
        "c = ": f'[{newline}"]"]',
    }
    assert (text[section.start : section.header_end], section.line) == (lines[1], 2)
