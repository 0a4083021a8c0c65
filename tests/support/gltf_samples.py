"""glTF files with each primitive mode, buffer layout and kind of moving part."""

import json
import struct
import zlib
from base64 import b64encode

import numpy as np
from gltf_reference import INSTANCING, TYPES, WIDTHS, matrix_of, unit
from scipy.spatial.transform import Rotation

LAYOUTS = ("plain", "interleaved", "one view", "sparse", "signed", "unsigned", "aliased")
CONTAINERS = ("glb", "embedded", "external", "two buffers")
VERTICES, INDICES = 34962, 34963
_COMPONENTS = {np.dtype(kind): number for number, kind in TYPES.items()}
_KINDS = {width: kind for kind, width in WIDTHS.items()}


def _png():
    parts = b"IHDR" + struct.pack(">II5B", 1, 1, 8, 2, 0, 0, 0), b"IDAT" + zlib.compress(b"\0abc")
    framed = (
        struct.pack(">I", len(part) - 4) + part + struct.pack(">I", zlib.crc32(part))
        for part in (*parts, b"IEND")
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


PNG = _png()


def glb_bytes(root, data, extra=b""):
    text = json.dumps(root).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text
    chunks += struct.pack("<I4s", len(data), b"BIN\0") + data + extra
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


class Sample:
    def __init__(self, layout="plain", seed=0):
        self.layout, self.rng, self.views = layout, np.random.default_rng(seed), []
        self.root = {"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": []}]}

    def add(self, kind, item):
        self.root.setdefault(kind, []).append(item)
        return len(self.root[kind]) - 1

    def uses(self, name, required=False):
        for key in ("extensionsUsed", "extensionsRequired")[: 1 + required]:
            self.root[key] = sorted({*self.root.get(key, ()), name})

    def view(self, data, **fields):
        self.views.append(data)
        return self.add("bufferViews", {"byteLength": len(data), **fields})

    def _record(self, values, **fields):
        record = {"componentType": _COMPONENTS[values.dtype], "type": _KINDS[values.shape[1]]}
        bounds = {"min": values.min(0).tolist(), "max": values.max(0).tolist()}
        return self.add("accessors", record | {"count": len(values)} | bounds | fields)

    def accessor(self, values, kind="<f4", target=None, **fields):
        values = np.reshape(values, (len(values), -1)).astype(kind)
        if self.layout == "sparse" and target != INDICES:
            return self._sparse(values, target, fields)
        view = self.view(values.tobytes(), **({"target": target} if target else {}))
        return self._record(values, bufferView=view, **fields)

    def _sparse(self, values, target, fields):
        base, places = values.copy(), np.flatnonzero(values.any(1))
        if 0 < len(places) < len(values):
            base = None
        else:
            places = np.arange(0, len(values), 2)
            base[places] = 0
        if base is not None:
            fields["bufferView"] = self.view(
                base.tobytes(), **({"target": target} if target else {})
            )
        indices = {"bufferView": self.view(places.astype("u1").tobytes()), "componentType": 5121}
        shown = {"bufferView": self.view(values[places].tobytes())}
        sparse = {"count": len(places), "indices": indices, "values": shown}
        return self._record(values, sparse=sparse, **fields)

    def attributes(self, columns):
        columns = {k: v.astype("<f4") if v.dtype == float else v for k, v in columns.items()}
        normalized = {}
        if self.layout in ("signed", "unsigned"):
            self.uses("KHR_mesh_quantization", required=True)
            kind = "<u2" if self.layout == "unsigned" else "<i2"
            columns["POSITION"] = (np.abs(columns["POSITION"]) * 9000).astype(kind)
            columns["NORMAL"] = np.round(columns["NORMAL"] * 127).astype("i1")
            columns["TANGENT"] = np.round(columns["TANGENT"] * 32767).astype("<i2")
            normalized = {name: {"normalized": True} for name in ("POSITION", "NORMAL", "TANGENT")}
        elif self.layout not in ("interleaved", "one view"):
            return {k: self.accessor(v, v.dtype, VERTICES) for k, v in columns.items()}
        rows = [np.ascontiguousarray(values).view("u1") for values in columns.values()]
        if self.layout == "one view":
            rows = [np.pad(row, ((0, 0), (0, 16 - row.shape[1]))) for row in rows]
            block, starts = np.vstack(rows), [i * rows[0].size for i in range(len(rows))]
        else:
            rows = [np.pad(row, ((0, 0), (0, -row.shape[1] % 4))) for row in rows]
            block, starts = np.hstack(rows), np.cumsum([0, *(r.shape[1] for r in rows[:-1])])
        view = self.view(block.tobytes(), byteStride=block.shape[1], target=VERTICES)
        return {
            name: self._record(v, bufferView=view, byteOffset=int(at), **normalized.get(name, {}))
            for (name, v), at in zip(columns.items(), starts, strict=True)
        }

    def primitive(self, mode=4, indexed=True, count=6, morphs=0, joints=0):
        rng = self.rng
        normals = unit(rng.normal(size=(count, 3)))
        tangents = unit(np.cross(normals, rng.normal(size=(count, 3))))
        columns = {
            "POSITION": rng.uniform(-1, 2, (count, 3)),
            "NORMAL": normals,
            "TANGENT": np.c_[tangents, rng.choice((-1.0, 1.0), count)],
            "TEXCOORD_0": rng.random((count, 2)),
            "_WIND": rng.random((count, 3)),
        }
        if joints:
            first = np.arange(count) % joints
            columns["JOINTS_0"] = np.c_[first, (first + 1) % joints, 0 * first, 0 * first].astype(
                "u1"
            )
            columns["WEIGHTS_0"] = np.tile((0.75, 0.25, 0, 0), (count, 1))
        primitive = {"attributes": self.attributes(columns), "mode": mode}
        if self.layout == "aliased":
            # Other accessors read the same bytes, and must go on reading the same numbers.
            position = self.root["accessors"][primitive["attributes"]["POSITION"]]
            self.root["bufferViews"][position["bufferView"]]["byteStride"] = 12
            self.root["bufferViews"][position["bufferView"] + 1]["byteStride"] = 12
            primitive["attributes"]["_REST"] = self.add("accessors", dict(position))
            primitive["attributes"]["_UP"] = primitive["attributes"]["NORMAL"]
        if indexed:
            kind = rng.choice(("u1", "<u2", "<u4"))
            primitive["indices"] = self.accessor(rng.permutation(count), kind, INDICES)
        for _ in range(morphs):
            offsets = rng.normal(size=(3, count, 3)) * (np.arange(count) % 2)[:, None] / 4
            numbers = (self.accessor(values, target=VERTICES) for values in offsets)
            primitive.setdefault("targets", []).append(dict(zip(columns, numbers, strict=False)))
        return primitive

    def mesh(self, *primitives, **options):
        mesh = {"primitives": list(primitives) or [self.primitive(**options)]}
        if options.get("morphs"):
            mesh["weights"] = self.rng.random(options["morphs"]).tolist()
        return self.add("meshes", mesh | {"name": f"Shape{len(self.root.get('meshes', ()))}"})

    def turns(self, count=None):
        return unit(self.rng.normal(size=(count, 4) if count else 4))

    def node(self, name, parent=None, scale=(1, 1, 1), form="parts", **fields):
        place = {"translation": self.rng.uniform(-3, 3, 3).tolist(), "scale": list(scale)}
        place["rotation"] = self.turns().tolist()
        forms = {"parts": place, "matrix": {"matrix": matrix_of(place).T.ravel().tolist()}}
        index = self.add("nodes", {"name": name} | forms.get(form, {}) | fields)
        holder = self.root["scenes"][-1] if parent is None else self.root["nodes"][parent]
        holder.setdefault("nodes" if parent is None else "children", []).append(index)
        return index

    def key(self, node, path, interpolation="LINEAR", clip=0, width=3, pointer=False):
        while len(self.root.get("animations", ())) <= clip:
            self.add("animations", {"name": f"Clip{clip}", "channels": [], "samplers": []})
        values, fields = self.rng.uniform(0.5, 2, (3, width)), {}
        if path == "scale":
            values *= np.sign(self.root["nodes"][node].get("scale", 1))
        elif path == "rotation":
            steps = Rotation.from_rotvec(self.rng.normal(size=(3, 3)) / 3)
            values = (Rotation.from_quat(self.turns()) * steps).as_quat()
        if interpolation == "CUBICSPLINE":
            slopes = self.rng.normal(size=(2, *values.shape)) / 5
            values = np.stack([slopes[0], values, slopes[1]], 1).reshape(9, -1)
        if path == "rotation" and self.layout == "signed":
            values, fields = np.round(values * 32767), {"kind": "<i2", "normalized": True}
        sampler = {
            "input": self.accessor([0.125, 0.75, 1.5]),
            "output": self.accessor(values.ravel() if path == "weights" else values, **fields),
            "interpolation": interpolation,
        }
        target = {"node": node, "path": path}
        if pointer:
            self.uses("KHR_animation_pointer")
            link = {"KHR_animation_pointer": {"pointer": f"/nodes/{node}/{path}"}}
            target = {"path": "pointer", "extensions": link}
        animation = self.root["animations"][clip]
        animation["channels"].append({"sampler": len(animation["samplers"]), "target": target})
        animation["samplers"].append(sampler)

    def rig(self, name, parent=None, binds=True, scale=(1, 1, 1), inside=False):
        """Its mesh, `name` + "Skin", is a root of the scene unless it is `inside` the rig's node."""
        joints = [holder := self.node(name, parent, scale)]
        for number in range(3):
            joints.append(self.node(f"{name}Bone{number}", joints[-1]))
        skin = {"joints": joints[1:], "skeleton": joints[1]}
        if binds:
            rest = [matrix_of(self.root["nodes"][joint]) for joint in joints[1:]]
            rest = np.linalg.inv([rest[0], rest[0] @ rest[1], rest[0] @ rest[1] @ rest[2]])
            rest[:, 3] = 0, 0, 0, 1
            skin["inverseBindMatrices"] = self.accessor(rest.transpose(0, 2, 1))
        parts = {"mesh": self.mesh(joints=3), "skin": self.add("skins", skin)}
        self.node(f"{name}Skin", holder if inside else None, form="none", **parts)
        self.key(joints[2], "rotation")
        self.key(joints[3], "translation")

    def instancer(self, name, parent=None, signs=(1, 1, 1), **fields):
        self.uses(INSTANCING)
        attributes = {
            "TRANSLATION": self.accessor(self.rng.uniform(-4, 4, (3, 3))),
            "ROTATION": self.accessor(self.turns(3)),
            "SCALE": self.accessor(
                self.rng.uniform(0.5, 2, (3, 3)) * np.c_[signs, [1] * 3, [1] * 3]
            ),
            "_ID": self.accessor([7, 8, 9]),
        }
        extensions = {INSTANCING: {"attributes": attributes}}
        return self.node(name, parent, extensions=extensions, **({"mesh": self.mesh()} | fields))

    def write(self, stem, container="glb"):
        root, parts = json.loads(json.dumps(self.root)), [b""] * (1 + (container == "two buffers"))
        for number, data in enumerate(self.views):
            buffer = number % len(parts)
            root["bufferViews"][number].update(buffer=buffer, byteOffset=len(parts[buffer]))
            parts[buffer] += data + bytes(-len(data) % 4)
        root["buffers"] = [{"byteLength": len(data)} for data in parts]
        stem.parent.mkdir(parents=True, exist_ok=True)
        path = stem.with_suffix(".glb" if container == "glb" else ".gltf")
        for number, data in enumerate(parts * (container != "glb")):
            uri = f"data:application/octet-stream;base64,{b64encode(data).decode()}"
            if container != "embedded":
                uri = f"{stem.name}%20data{number}.bin"
                stem.with_name(uri.replace("%20", " ")).write_bytes(data)
            root["buffers"][number]["uri"] = uri
        path.write_bytes(
            glb_bytes(root, parts[0]) if container == "glb" else json.dumps(root).encode()
        )
        return path


def modes(layout="plain"):
    """Every mode, with and without indices, and strips of odd and even length."""
    sample = Sample(layout)
    for mode, count in (*((mode, 6) for mode in range(7)), (5, 7)):
        for indexed in (True, False):
            mesh = sample.mesh(mode=mode, indexed=indexed, count=count)
            sample.node(f"Mode{mode}of{count}{'Indexed' * indexed}", mesh=mesh)
    return sample


def moving_parts(layout="plain"):
    sample = Sample(layout, seed=1)
    for clip, interpolation in enumerate(("LINEAR", "STEP", "CUBICSPLINE")):
        lift = sample.node(f"Lift{clip}", mesh=sample.mesh(morphs=2))
        door = sample.node(f"Door{clip}", lift, (1, 2, 3), "matrix", mesh=sample.mesh())
        sample.node(f"Handle{clip}", door, form="none", mesh=sample.mesh())
        for path in ("translation", "rotation", "weights"):
            sample.key(lift, path, interpolation, clip, 2 if path == "weights" else 3)
        sample.key(door + 1, "scale", interpolation, clip)
    sample.rig("Hero")
    sample.rig("Ghost", binds=False, inside=True)
    sample.instancer("Forest")
    return sample


def furnished():
    """With all that an edit must carry along unread."""
    sample = moving_parts()
    root, unknown = sample.root, {"ACME_tags": {"tags": ["é", "\U0001f600", 2**60, 0.1, None]}}
    for name in ("ACME_tags", "KHR_lights_punctual", "KHR_materials_unlit"):
        sample.uses(name)
    sample.add("images", {"bufferView": sample.view(PNG), "mimeType": "image/png"})
    sample.add("images", {"uri": "textures/absent.png"})
    root["textures"] = [{"source": 0}, {"source": 1}]
    root["materials"] = [
        {"normalTexture": {"index": 0}, "emissiveTexture": {"index": 1}, "extensions": unknown},
        {"name": "Unused", "extensions": {"KHR_materials_unlit": {}}},
    ]
    root["meshes"][0]["primitives"][0].update(material=0, extensions=unknown)
    root["cameras"] = [{"type": "perspective", "perspective": {"yfov": 0.7, "znear": 0.1}}]
    root["extensions"] = unknown | {"KHR_lights_punctual": {"lights": [{"type": "directional"}]}}
    sample.node("Eye", camera=0, extras={"spawn": [1, 2, 3]})
    sample.node("Sun", extensions={"KHR_lights_punctual": {"light": 0}})
    sample.add("scenes", {"name": "Cellar", "extras": {"music": "drip"}})
    sample.node("Barrel", mesh=sample.mesh(), extensions=unknown)
    root["asset"] |= {"copyright": "Nobody", "generator": "A test"}
    root["extras"] = root["accessors"][0]["extras"] = {"kept": True}
    return sample


def random_scene(seed):
    """Mirrored, stretched, shared and keyed nodes in any nesting."""
    sample = Sample(LAYOUTS[seed % len(LAYOUTS)], seed)
    rng, parents = sample.rng, [None]
    meshes = [sample.mesh(mode=int(rng.integers(7)), morphs=morphs) for morphs in (0, 1)]
    for number in range(7):
        name, parent, kind = f"N{number}", parents[rng.integers(len(parents))], rng.random()
        scale = rng.uniform(0.5, 2, 3 if rng.random() < 0.3 else 1) * rng.choice((1, 1, 1, -1), 3)
        if kind < 0.12:
            sample.rig(name, parent, rng.random() < 0.7, scale.tolist(), rng.random() < 0.5)
            nodes = sample.root["nodes"]
            parents.append(len(nodes) - 3)  # A bone.
            if rng.random() < 0.5:
                sample.node(f"{name}Coat", parent, mesh=nodes[-1]["mesh"], skin=nodes[-1]["skin"])
        elif kind < 0.2:
            sample.instancer(name, parent, rng.choice((1, 1, -1), 3), mesh=meshes[0])
        else:
            form = "matrix" if kind < 0.4 else "parts"
            parents.append(
                sample.node(name, parent, scale.tolist(), form, mesh=int(rng.choice(meshes)))
            )
            for path in ("translation", "rotation", "scale"):
                if form == "parts" and rng.random() < 0.15:
                    way = str(rng.choice(("LINEAR", "STEP", "CUBICSPLINE")))
                    sample.key(parents[-1], path, way, pointer=rng.random() < 0.2)
    lens = {"type": "perspective", "perspective": {"yfov": 0.7, "znear": 0.1}}
    sample.node("Eye", parents[rng.integers(len(parents))], camera=sample.add("cameras", lens))
    return sample


def cube_sample():
    """No nodes yet. Its first mesh is a cube of side 1."""
    sample = Sample()
    corners = [(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)]
    sides = (0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)
    order = [side[corner] for side in sides for corner in (0, 1, 2, 0, 2, 3)]
    attributes = {"POSITION": sample.accessor(corners, target=VERTICES)}
    sample.mesh({"attributes": attributes, "indices": sample.accessor(order, "<u2", INDICES)})
    return sample
