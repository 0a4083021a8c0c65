"""Edited glTF draws no new message from Khronos's validator."""

import os

import pytest
from gltf_edits import ACROSS_X, OBLIQUE, SHARED, run
from gltf_samples import CONTAINERS, LAYOUTS, PNG, furnished, modes, moving_parts, random_scene
from gltf_validator import messages_of
from shared_data import data_path

SCENES = int(os.environ.get("GLTF_SCENES", "28"))
ERROR = 0
EDITS = {
    "across X": ("reflect", *ACROSS_X),
    "oblique": ("reflect", *OBLIQUE),
    "duplicate": ("reflect", *OBLIQUE, "--duplicate"),
    "pose": ("reflect", *OBLIQUE, "--handedness", "pose"),
    "scale": ("reflect", *OBLIQUE, "--handedness", "scale"),
    "repair": ("repair",),
}


def judge(jobs, folder, suffix=".glb"):
    """A job is a file, a command and its flags. Returns the errors that the files came with."""
    outputs = [folder / str(number) / f"out{suffix}" for number in range(len(jobs))]
    for (source, command, *flags), output in zip(jobs, outputs, strict=True):
        assert run(command, source, "-o", output, *flags).status in (0, 1)
    paths = [*dict.fromkeys(job[0] for job in jobs), *outputs]
    messages = dict(zip(paths, messages_of(paths), strict=True))
    new = {}
    for job, output in zip(jobs, outputs, strict=True):
        known = {code for _, code, _ in messages[job[0]]}
        extra = messages[output] - messages[job[0]]
        # A copy draws the messages of its source, at its own place.
        makes_copies = {"--duplicate", "--select", "repair"} & set(job)
        if fresh := [message for message in extra if not (makes_copies and message[1] in known)]:
            new[job] = fresh
    assert new == {}
    return {code for job in jobs for severity, code, _ in messages[job[0]] if severity == ERROR}


@pytest.mark.parametrize("name", SHARED)
def test_real_files(name, tmp_path):
    slow = {"repair"} if "terrain" in name else set()
    judge([(data_path(name), *EDITS[edit]) for edit in EDITS.keys() - slow], tmp_path)


def test_every_mode_and_moving_part_in_every_layout(tmp_path):
    makers = [(make, layout) for make in (modes, moving_parts) for layout in LAYOUTS]
    files = [make(layout).write(tmp_path / f"{make.__name__} {layout}") for make, layout in makers]
    assert not judge([(file, *edit) for file in files for edit in EDITS.values()], tmp_path)


@pytest.mark.parametrize("suffix", [".glb", ".gltf"])
def test_every_container_and_selection(suffix, tmp_path):
    (tmp_path / "textures").mkdir()
    (tmp_path / "textures" / "absent.png").write_bytes(PNG)
    files = [furnished().write(tmp_path / container, container) for container in CONTAINERS]
    jobs = [(file, *EDITS["oblique"]) for file in files]
    for name in ("Lift2", "Door0", "Hero", "HeroSkin", "GhostSkin", "Forest", "Barrel"):
        jobs += [(files[0], *EDITS[edit], "--select", name) for edit in ("oblique", "duplicate")]
    assert not judge(jobs, tmp_path, suffix)


def test_random_scenes(tmp_path):
    jobs = []
    for seed in range(SCENES):
        file = random_scene(seed).write(tmp_path / f"seed{seed}")
        jobs += [(file, *edit, "--select", "N[246]") for edit in EDITS.values()]
        jobs.append((file, "repair"))
    assert not judge(jobs, tmp_path)
