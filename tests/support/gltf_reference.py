"""What a viewer draws of a glTF file, worked out from the specification with NumPy and SciPy."""

import json
import struct
from base64 import b64decode
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np
from scipy.spatial.transform import Rotation

TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
INSTANCING = "EXT_mesh_gpu_instancing"
SPATIAL = ("POSITION", "NORMAL", "TANGENT")
AT_REST = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}
TO_GLTF = np.array([[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1.0]])


def mirror_of(normal, point=(0, 0, 0)):
    """From a plane in Blender's axes, to a matrix in glTF's."""
    unit, matrix = np.array(normal) / np.linalg.norm(normal), np.eye(4)
    matrix[:3, :3] -= 2 * np.outer(unit, unit)
    matrix[:3, 3] = 2 * unit * (unit @ point)
    return TO_GLTF @ matrix @ TO_GLTF.T


def matrix_of(node):
    if "matrix" in node:
        return np.reshape(node["matrix"], (4, 4)).T.astype(float)
    translation, rotation, scale = (node.get(key, value) for key, value in AT_REST.items())
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = Rotation.from_quat(rotation).as_matrix() * scale, translation
    return matrix


def unit(vectors):
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30)


class Draw(NamedTuple):
    """One primitive of one instance, or a camera or light."""

    node: int
    look: tuple
    """All that no transform changes."""
    points: np.ndarray
    directions: np.ndarray
    sides: np.ndarray
    faces: np.ndarray
    """Corners, counter-clockwise as seen from the front."""

    def mirrored(self, mirror):
        return self._replace(
            points=self.points @ mirror[:3, :3].T + mirror[:3, 3],
            directions=self.directions @ mirror[:3, :3].T,
            sides=-self.sides,
            faces=self.faces[:, ::-1],
        )

    def equals(self, other):
        size = max(1, np.abs(self.points).max())
        return (
            self.look == other.look
            and np.abs(self.points - other.points).max() < 2e-5 * size
            and np.abs(self.directions - other.directions).max(initial=0) < 2e-4
            and np.array_equal(self.sides, other.sides)
            and np.array_equal(_sorted(self.faces), _sorted(other.faces))
        )


def _sorted(faces):
    turned = np.take_along_axis(faces, (faces.argmin(1)[:, None] + range(3)) % 3, 1)
    return turned[np.lexsort(turned.T)]


def _faces(order, mode):
    if mode == 4:
        faces = order.reshape(-1, 3)
    elif mode == 5:
        faces = [order[[i, i + 1 + i % 2, i + 2 - i % 2]] for i in range(len(order) - 2)]
    else:
        faces = [order[[i + 1, i + 2, 0]] for i in range(len(order) - 2) if mode == 6]
    faces = np.reshape(faces, (-1, 3)).astype(int)
    return faces[(faces != np.roll(faces, 1, 1)).all(1)]


class Gltf:
    def __init__(self, path):
        self.path, data, self.chunks = path, path.read_bytes(), []
        if data[:4] == b"glTF":
            start = 12
            while start < len(data):
                length, kind = struct.unpack_from("<I4s", data, start)
                self.chunks.append((kind, data[start + 8 : start + 8 + length]))
                start += 8 + length
            data = self.chunks[0][1]
        self.root = json.loads(data)
        self.nodes = self.root.get("nodes", [])
        self.buffers = [self.content(buffer) for buffer in self.root.get("buffers", ())]

    def content(self, holder):
        """Of a buffer or an image."""
        if "bufferView" in holder:
            view = self.root["bufferViews"][holder["bufferView"]]
            return self.buffers[view["buffer"]][view.get("byteOffset", 0) :][: view["byteLength"]]
        if "uri" not in holder:
            return self.chunks[1][1]
        if holder["uri"].startswith("data:"):
            return b64decode(holder["uri"].partition(",")[2])
        return (self.path.parent / unquote(holder["uri"])).read_bytes()

    def _run(self, holder, component, count, width):
        kind = np.dtype(TYPES[component])
        if "bufferView" not in holder:
            return np.zeros((count, width))
        view = self.root["bufferViews"][holder["bufferView"]]
        start = view.get("byteOffset", 0) + holder.get("byteOffset", 0)
        strides = view.get("byteStride", width * kind.itemsize), kind.itemsize
        data = self.buffers[view["buffer"]]
        return np.ndarray((count, width), kind, data, start, strides).astype(float)

    def read(self, index):
        accessor = self.root["accessors"][index]
        component, width = accessor["componentType"], WIDTHS[accessor["type"]]
        values = self._run(accessor, component, accessor["count"], width)
        if sparse := accessor.get("sparse"):
            indices, count = sparse["indices"], sparse["count"]
            places = self._run(indices, indices["componentType"], count, 1).astype(int)
            values[places[:, 0]] = self._run(sparse["values"], component, count, width)
        if accessor.get("normalized"):
            return np.maximum(values / np.iinfo(TYPES[component]).max, -1)
        return values

    def _sample(self, sampler, time, is_rotation):
        times, kind = self.read(sampler["input"])[:, 0], sampler.get("interpolation", "LINEAR")
        keys = self.read(sampler["output"]).reshape(len(times), 1 + 2 * (kind == "CUBICSPLINE"), -1)
        values, i = keys[:, keys.shape[1] // 2], np.searchsorted(times, time, "right") - 1
        if kind == "STEP" or not 0 <= i < len(times) - 1:
            return values[max(i, 0)]
        span, (a, b) = times[i + 1] - times[i], values[i : i + 2]
        t = (time - times[i]) / span
        if kind == "CUBICSPLINE":
            slopes = (t - 1) * keys[i, 2] + t * keys[i + 1, 0]
            return a + (b - a) * t * t * (3 - 2 * t) + span * t * (t - 1) * slopes
        if is_rotation:
            first, second = Rotation.from_quat(a), Rotation.from_quat(b)
            return (first * (first.inv() * second) ** t).as_quat()
        return a + (b - a) * t

    def posed(self, moment=None):
        """The nodes at rest, or at a moment: the number of an animation and a time."""
        nodes = [dict(node) for node in self.nodes]
        animation = self.root["animations"][moment[0]] if moment else {"channels": []}
        for channel in animation["channels"]:
            target, sampler = channel["target"], animation["samplers"][channel["sampler"]]
            node, path = target.get("node"), target["path"]
            if path == "pointer":
                pointer = target["extensions"]["KHR_animation_pointer"]["pointer"]
                _, kind, node, path = pointer.split("/", 3)
                node = int(node) if kind == "nodes" else None
            if node is not None:
                nodes[node][path] = self._sample(sampler, moment[1], path == "rotation")
        return nodes

    def moments(self):
        clips = range(len(self.root.get("animations", ())))
        return [None, *((clip, time) for clip in clips for time in (0.3, 1.15))]

    def worlds(self, scene=0, moment=None):
        nodes, worlds = self.posed(moment), {}
        queue = [(index, np.eye(4)) for index in self.root["scenes"][scene]["nodes"]]
        for index, above in queue:
            worlds[index] = above @ matrix_of(nodes[index])
            queue += [(child, worlds[index]) for child in nodes[index].get("children", ())]
        return worlds

    def instances(self, index):
        attributes = self.nodes[index].get("extensions", {}).get(INSTANCING, {}).get("attributes")
        columns = {key.lower(): self.read(number) for key, number in (attributes or {}).items()}
        rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
        return rows or [{}]

    def draws(self, scene=0, moment=None):
        nodes, worlds, draws = self.posed(moment), self.worlds(scene, moment), []
        for index, world in worlds.items():
            node = nodes[index]
            aimed = node.get("camera"), node.get("extensions", {}).get("KHR_lights_punctual")
            if aimed != (None, None):
                up, back = unit(world[:3, 1:3].T)
                aim = unit(np.array([up - back * (up @ back), back]))
                draws.append(
                    Draw(index, aimed, world[None, :3, 3], aim, np.zeros(0), _faces([], 0))
                )
            mesh = self.root["meshes"][node["mesh"]] if "mesh" in node else {"primitives": []}
            weights = node.get("weights", mesh.get("weights", ()))
            for primitive in mesh["primitives"]:
                for instance in self.instances(index):
                    placed = world @ matrix_of(instance)
                    if "skin" in node:
                        placed = self._skinning(node["skin"], primitive["attributes"], worlds)
                    tags = [value.tolist() for key, value in instance.items() if key[0] == "_"]
                    draws.append(self._draw(index, primitive, weights, placed, tags))
        return draws

    def _skinning(self, skin, attributes, worlds):
        skin = self.root["skins"][skin]
        joints = np.array([worlds[joint] for joint in skin["joints"]])
        if "inverseBindMatrices" in skin:
            binds = self.read(skin["inverseBindMatrices"]).reshape(-1, 4, 4).transpose(0, 2, 1)
            joints = joints @ binds[: len(joints)]
        used = joints[self.read(attributes["JOINTS_0"]).astype(int)]
        weights = self.read(attributes["WEIGHTS_0"])
        return np.einsum("vj,vjab->vab", weights / weights.sum(1, keepdims=True), used)

    def _draw(self, index, primitive, weights, matrices, tags):
        data = {name: self.read(number) for name, number in primitive["attributes"].items()}
        for weight, target in zip(weights, primitive.get("targets", ()), strict=False):
            for name, number in target.items():
                offsets = self.read(number)
                data[name][:, : offsets.shape[1]] += weight * offsets
        linear, count = matrices[..., :3, :3], len(data["POSITION"])

        def through(matrix, name):
            return (matrix @ data[name][:, :3, None])[..., 0]

        maps = {"NORMAL": np.linalg.pinv(linear).swapaxes(-1, -2), "TANGENT": linear}
        directions = [unit(through(matrix, name)) for name, matrix in maps.items() if name in data]
        side, mode = np.sign(np.median(np.linalg.det(linear))), primitive.get("mode", 4)
        order = (
            self.read(primitive["indices"])[:, 0] if "indices" in primitive else np.arange(count)
        )
        others = {name: values.tobytes() for name, values in data.items() if name not in SPATIAL}
        lines = order.tolist() if mode < 4 else None
        return Draw(
            index,
            (count, mode, primitive.get("material"), list(data), others, lines, tags),
            through(linear, "POSITION") + matrices[..., :3, 3],
            np.reshape(directions, (-1, 3)),
            data["TANGENT"][:, 3] * side if "TANGENT" in data else np.zeros(0),
            _faces(order, mode)[:, :: int(side) or 1],
        )

    def family(self, *names):
        """The nodes of these names, with their descendants and the meshes of their rigs."""
        found = [index for index, node in enumerate(self.nodes) if node.get("name") in names]
        for index in found:
            found += self.nodes[index].get("children", ())
        joints = [set(skin["joints"]) for skin in self.root.get("skins", ())]
        skinned = [(i, joints[node["skin"]]) for i, node in enumerate(self.nodes) if "skin" in node]
        return {*found, *(index for index, needed in skinned if needed <= set(found))}

    def faults(self):
        """The nodes that are mirrored or sheared in the world, or have such an instance."""
        found = set()
        for scene in range(len(self.root["scenes"])):
            for index, world in self.worlds(scene).items():
                for instance in self.instances(index):
                    axes = unit((world @ matrix_of(instance))[:3, :3].T)
                    if np.linalg.det(axes) < 0 or np.abs(axes @ axes.T - np.eye(3)).max() > 1e-4:
                        found.add(index)
        return found


def assert_shows(after, before, mirror=None, moved=None, duplicate=False):
    """In each scene and at each moment, `after` is `before` with the `moved` nodes mirrored."""
    for scene in range(len(before.root["scenes"])):
        for moment in before.moments():
            expected = []
            for draw in before.draws(scene, moment):
                moves = mirror is not None and (moved is None or draw.node in moved)
                expected += [draw.mirrored(mirror)] if moves else []
                expected += [draw] if duplicate or not moves else []
            found = after.draws(scene, moment)
            assert len(found) == len(expected) > 0
            for draw in expected:
                match = next((i for i, other in enumerate(found) if draw.equals(other)), None)
                assert match is not None, (before.nodes[draw.node], scene, moment)
                del found[match]


def all_else(file):
    """The file, less what a mirror must change, and with data in place of where it is stored."""
    root = json.loads(json.dumps(file.root))

    def resolve(holder, key, changes):
        if key in holder:
            accessor = root["accessors"][holder[key]]
            kept = {k: accessor.get(k) for k in ("name", "type", "count", "extras", "extensions")}
            holder[key] = kept, changes or file.read(holder[key]).tobytes()

    for node in root["nodes"]:
        for key in (*AT_REST, "matrix"):
            node.pop(key, None)
        attributes = node.get("extensions", {}).get(INSTANCING, {}).get("attributes", {})
        for name in attributes:
            resolve(attributes, name, name in ("TRANSLATION", "ROTATION"))
    for primitive in (p for mesh in root.get("meshes", ()) for p in mesh["primitives"]):
        if primitive.get("mode", 4) >= 4:
            primitive.pop("indices", None)
        resolve(primitive, "indices", False)
        for table in (primitive["attributes"], *primitive.get("targets", ())):
            for name in table:
                resolve(table, name, name in SPATIAL)
    for skin in root.get("skins", ()):
        resolve(skin, "inverseBindMatrices", True)
    for animation in root.get("animations", ()):
        samplers = animation.pop("samplers")
        for channel in animation["channels"]:
            sampler = channel["sampler"] = dict(samplers[channel["sampler"]])
            resolve(sampler, "input", False)
            resolve(sampler, "output", any(part in str(channel["target"]) for part in AT_REST))
    for image in root.get("images", ()):
        with suppress(FileNotFoundError):
            image["data"] = file.content(image)
            for key in ("uri", "bufferView", "mimeType"):
                image.pop(key, None)
    return {k: v for k, v in root.items() if k not in ("accessors", "bufferViews", "buffers")}
