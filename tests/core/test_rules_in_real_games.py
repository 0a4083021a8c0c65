"""Check Level on whole public 2D games."""

import random
import re
from collections import Counter

from flat_checks import report_of
from shared_data import data_path

from spirit_level.core.check.repeats import without_repeats_across_files
from spirit_level.core.formats.project import Project


def project_findings(name, pattern):
    project, paths = Project(), sorted(data_path(f"projects/{name}").rglob(pattern))
    reports = without_repeats_across_files([report_of(path, project) for path in paths])
    return paths, [finding for report in reports for finding in report.errors]


def test_threadbares_doubled_instances_are_all_found():
    paths, errors = project_findings("threadbare", "*.tscn")
    instance = re.compile(
        r'^\[node name="[^"]*" (parent="[^"]*").*(instance=.*)\n((?:\w.*\n)+)', re.M
    )
    sections = [Counter(instance.findall(path.read_text(encoding="utf-8"))) for path in paths]
    doubles = sum(n - 1 for found in sections for key, n in found.items() if "position" in key[2])
    assert doubles >= 61
    stacks = [f for f in errors if f.code == "duplicate" and f.nodes[0].prefab]
    assert sum(stack.details["count"] - 1 for stack in stacks) == doubles
    assert len([f for f in errors if f.code not in ("duplicate", "bad_collider")]) <= 40
    assert any(f.code == "stuck" and '"Player" starts 11.6 px' in f.message for f in errors)


def test_tuxemons_events_are_no_walls():
    _, errors = project_findings("tuxemon", "*.tmx")
    assert [finding.code for finding in errors] == ["duplicate"]


def test_faults_that_are_planted_in_a_real_scene_are_each_one_finding():
    path = next(data_path("projects/threadbare").rglob("music_puzzle.tscn")).resolve()
    text = path.read_text(encoding="utf-8")
    tree = re.compile(
        r'\[node name="(Tree\d+)"( parent="[^"]*").*( instance=.*)\n(position.*\n)(.+\n)*'
    )
    doubled = {name for finding in report_of(path).errors for name in finding.objects}
    trees = [it for it in tree.finditer(text) if f"OnTheGround/Trees/{it[1]}" not in doubled]
    chosen, planted = random.Random(5).sample(trees, 100), {}
    for it in chosen[:50]:
        planted[it[1]] = ["scaled"]
        text = text.replace(it[0], it[0].partition("\n")[0] + f"\n{it[4]}scale = Vector2(3, 1)\n")
    for it in chosen[50:]:
        planted[f"{it[1]}b"] = ["duplicate"]
        copy = f'[node name="{it[1]}b"{it[2]}{it[3]}\n' + it[0].partition("\n")[2]
        text = text.replace(it[0], f"{it[0]}\n{copy}")
    errors = report_of(path, Project({path: text})).errors
    blamed = {
        name: [f.code for f in errors if any(own.endswith(f"/{name}") for own in f.objects)]
        for name in planted
    }
    assert blamed == planted
