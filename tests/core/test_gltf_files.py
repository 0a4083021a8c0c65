"""What an edited glTF file keeps, where its parts are written, and files that are refused."""

import json
import os
import struct
import subprocess
import sys
from random import Random

import pytest
from gltf_edits import MIRROR, OBLIQUE, edited, run
from gltf_reference import Gltf, all_else, assert_shows
from gltf_samples import CONTAINERS, LAYOUTS, PNG, Sample, furnished, glb_bytes, random_scene

from spirit_level.core import read_level
from spirit_level.core.errors import SpiritLevelError
from spirit_level.core.formats.gltf.document import read_document
from spirit_level.core.formats.gltf.edit import reflect_document, repair_document
from spirit_level.core.formats.gltf.losses import list_losses
from spirit_level.core.formats.gltf.saving import save_document
from spirit_level.core.formats.layouts import gltf_layout

MUTANTS = int(os.environ.get("GLTF_MUTANTS", "60"))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def crate():
    sample = Sample()
    sample.node("Crate", mesh=sample.mesh())
    return sample


@pytest.mark.parametrize("suffix", [".glb", ".gltf"])
@pytest.mark.parametrize("container", CONTAINERS)
def test_all_else_is_kept_between_any_two_containers(container, suffix, tmp_path):
    sample = furnished()
    sample.add("images", {"uri": "textures/old%20wall.png"})
    source = sample.write(tmp_path / "art" / "in", container)
    (source.parent / "textures").mkdir()
    (source.parent / "textures" / "old wall.png").write_bytes(PNG)
    before, files = Gltf(source), contents(source.parent)
    after = edited("reflect", source, tmp_path / "build" / f"out{suffix}", *OBLIQUE)
    before.moments = lambda: [(2, 0.3)]
    assert_shows(after, before, MIRROR)
    assert all_else(after) == all_else(before)
    assert contents(source.parent) == files


def test_it_needs_no_package(tmp_path):
    source, output = crate().write(tmp_path / "in"), tmp_path / "out.glb"
    script = "import sys; from spirit_level.cli import main; main(sys.argv[1:]); print({'bpy', 'numpy'} & set(sys.modules))"
    command = [sys.executable, "-c", script, "reflect", source, "-o", output, *map(str, OBLIQUE)]
    said = subprocess.check_output(command, text=True)
    assert said == f"Reflected 1 object, and wrote {output}\nset()\n"


def test_a_buffer_never_replaces_a_file_that_is_not_the_outputs_own(tmp_path):
    source = crate().write(tmp_path / "in", "external")
    (tmp_path / "in data0.bin").rename(tmp_path / "out.bin")
    source.write_text(source.read_text().replace("in%20data0", "out"))
    (tmp_path / "out_1.bin").write_bytes(b"someone else's")
    before, files = Gltf(source), contents(tmp_path)
    for _ in range(2):
        assert_shows(edited("reflect", source, tmp_path / "out.gltf", *OBLIQUE), before, MIRROR)
    assert files.items() <= contents(tmp_path).items()
    assert {path.name for path in contents(tmp_path).keys() - files} == {"out.gltf", "out_2.bin"}


def test_a_file_with_its_buffer_is_edited_in_place_only_when_asked(tmp_path):
    source = crate().write(tmp_path / "in", "external")
    before, files = Gltf(source), contents(tmp_path)
    assert (run("reflect", source, "-o", source, *OBLIQUE).status, contents(tmp_path)) == (2, files)
    assert_shows(edited("reflect", source, source, *OBLIQUE, "--overwrite"), before, MIRROR)


def test_linked_files_are_found_from_the_output(tmp_path):
    sample = crate()
    sample.root["images"] = [{"uri": "wall.png"}, {"uri": "../common.png"}]
    sample.root["extensions"] = {"KHR_audio_emitter": {"audio": [{"uri": "drip.mp3"}]}}
    source, folder = sample.write(tmp_path / "art" / "in", "embedded"), tmp_path / "a" / "b"
    folder.mkdir(parents=True)
    for name in ("art/wall.png", "common.png", "art/drip.mp3", "a/b/wall.png"):
        (tmp_path / name).write_text(name)
    after = edited("reflect", source, folder / "out.gltf", *OBLIQUE)
    links = [*after.root["images"], *after.root["extensions"]["KHR_audio_emitter"]["audio"]]
    assert list(map(after.content, links)) == [b"art/wall.png", b"common.png", b"art/drip.mp3"]
    assert (folder / "wall.png").read_text() == "a/b/wall.png"


def test_unknown_chunks_are_kept_or_nothing_is_written(tmp_path):
    file = Gltf(crate().write(tmp_path / "in"))
    file.path.write_bytes(
        glb_bytes(file.root, file.buffers[0], struct.pack("<I8s", 4, b"ACMEdata"))
    )
    assert edited("repair", file.path, tmp_path / "out.glb").chunks[2:] == [(b"ACME", b"data")]
    status, said = run("repair", file.path, "-o", tmp_path / "out.gltf")
    assert (status, "extra chunks" in said, (tmp_path / "out.gltf").exists()) == (2, True, False)


def test_the_loose_json_of_real_exporters_is_read(tmp_path):
    before = Gltf(crate().write(tmp_path / "in", "embedded"))
    root = json.loads(before.path.read_text(), parse_int=float)
    root["nodes"][0] |= {"children": None, "extensions": None}
    before.path.write_bytes(json.dumps(root, indent=1).replace("\n", "\r\n").encode("utf-8-sig"))
    assert_shows(edited("reflect", before.path, tmp_path / "OUT.GLB", *OBLIQUE), before, MIRROR)


def test_a_file_of_nodes_alone_is_edited(tmp_path):
    source = tmp_path / "in.gltf"
    source.write_text('{"asset": {"version": "2.0"}, "nodes": [{"translation": [1, 2, 3]}]}')
    after = edited("reflect", source, tmp_path / "out.glb", "--normal", 0, 0, 1)
    assert (after.nodes[0]["translation"], len(after.chunks)) == ([1, -2, 3], 1)


def chain_of(length):
    return [{"children": [index + 1]} for index in range(length)] + [{}]


def copies_of_one_accessor(root):
    root["accessors"] += [{"componentType": 5126, "type": "VEC3", "count": 90_000}] * 1000
    root["meshes"][0]["primitives"] = [
        {"attributes": {"POSITION": 9 + i}, "mode": 0} for i in range(990)
    ]


REFUSED = {
    "version is 1.0": lambda root: root["asset"].update(version="1.0"),
    "its own ancestor": lambda root: root["nodes"][0].update(children=[0]),
    "two parents": lambda root: root["nodes"].extend([{"children": [0]}] * 2),
    "/nodes/0/mesh cannot be 7": lambda root: root["nodes"][0].update(mesh=7),
    "/nodes/0/scale cannot be": lambda root: root["nodes"][0].update(scale=[1, float("nan"), 1]),
    "deeper than the limit of 2,000": lambda root: root.update(nodes=chain_of(2000)),
    "cut short": lambda root: root["accessors"][0].update(count=10**6),
    'needs "gone.bin"': lambda root: root["buffers"][0].update(uri="gone.bin"),
    "no relative path": lambda root: root["buffers"][0].update(uri="/gone.bin"),
    "longer than the limit of 100,000": lambda root: root["accessors"][0].update(
        bufferView=None, count=10**7
    ),
    "the limit of 1 GB": copies_of_one_accessor,
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_its_cause_and_writes_nothing(cause, tmp_path):
    source = crate().write(tmp_path / "in", "embedded")
    root = json.loads(source.read_text())
    REFUSED[cause](root)
    source.write_text(json.dumps(root))
    status, said = run("reflect", source, "-o", tmp_path / "out.gltf", *OBLIQUE)
    assert (status, list(tmp_path.iterdir())) == (2, [source])
    assert cause in said
    assert str(source) in said


def test_nodes_nested_to_the_limit_are_edited(tmp_path):
    source = tmp_path / "in.gltf"
    source.write_text(json.dumps({"asset": {"version": "2.0"}, "nodes": chain_of(1999)}))
    assert len(edited("reflect", source, tmp_path / "out.gltf", *OBLIQUE).nodes) == 2000


ODD_VALUES = [
    *(None, True, -1, 0, 1, 2, 3, 7, 5121, 5126, 2**40, 10**400, 0.5, 1e-300, 1e38, -1e38),
    *(float("nan"), "", "VEC4", "CUBICSPLINE", "scale", "\ud800", "data:,", "%00", "."),
    *([], [0], [0, 0, 0], [0, 0, 0, 0], [1e-200, 1, 1e30], [[]], {}, {"attributes": {}}),
]


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list) and key not in ("min", "max"):
            yield from places(value[key])


def mutant(file, rng):
    root, data = json.loads(json.dumps(file.root)), bytearray(file.buffers[0])
    for _ in range(rng.randint(1, 3)):
        section = rng.choice(
            [root, *(v for v in root.values() if v and isinstance(v, dict | list))]
        )
        holder, key = rng.choice(list(places(section)))
        if rng.random() < 0.25:
            del holder[key]
        else:
            holder[key] = json.loads(json.dumps(rng.choice(ODD_VALUES)))
    for start in rng.sample(range(0, len(data), 4), rng.choice((0, 0, 20))):
        data[start : start + 4] = struct.pack(
            "<f", rng.choice((0, 3e38, float("inf"), float("nan")))
        )
    whole = bytearray(glb_bytes(root, bytes(data)))
    if rng.random() < 0.1:
        whole[rng.randrange(rng.choice((24, len(whole))))] = rng.randrange(256)
    return whole[: rng.randrange(len(whole))] if rng.random() < 0.03 else whole


@pytest.mark.parametrize("seed", range(len(LAYOUTS)))
def test_fuzzing_raises_nothing_but_our_own_error(seed, tmp_path):
    rng, path, saved = Random(seed), tmp_path / "mutant.glb", 0
    sample = random_scene(seed)
    sample.rig("Hero")
    sample.instancer("Forest", signs=(1, -1, 1))
    file = Gltf(sample.write(tmp_path / "in"))
    jobs = [
        repair_document,
        lambda document: reflect_document(
            document,
            (1, 2, 3),
            patterns=rng.choice((None, ["N[135]"], ["*Skin", "Forest"])),
            handedness=rng.choice(("bake", "pose", "scale")),
            duplicate=rng.random() < 0.5,
        ),
        lambda document: (gltf_layout(document), list_losses(document, document)),
        lambda document: read_level(path, colliders="all", plane=rng.choice(("", "XY"))).tree.nodes,
    ]
    for _ in range(MUTANTS):
        path.write_bytes(mutant(file, rng))
        try:
            rng.choices(jobs, (3, 3, 1, 3))[0](document := read_document(path))
            save_document(document, tmp_path / rng.choice(("out.glb", "out.gltf")))
            saved += 1
        except SpiritLevelError:
            pass
    assert 0 < saved < MUTANTS
