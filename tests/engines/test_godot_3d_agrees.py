"""The reader of Godot's scenes, with real Godot 4 as its judge."""

import os

from godot_judge import differences, judged
from godot_samples import seeded_project

from spirit_level.core import read_level
from spirit_level.core.formats.project import Project


def test_seeded_scenes_are_read_as_godot_loads_them(tmp_path):
    names = seeded_project(tmp_path, 200, int(os.environ.get("SEED", 0)))
    project = Project()
    levels = {name: read_level(tmp_path / name, project=project) for name in names}
    answers, _ = judged(tmp_path, names, imports=True)
    assert sum(len(answer["shapes"]) for answer in answers.values()) > 2000
    for name, level in levels.items():
        assert (level.unread, level.problems, level.warnings) == ([], [], []), name
        assert differences(level, answers[name]) == [], name
