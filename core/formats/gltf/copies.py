"""Copies of nodes, with their keys and skins. They lie where their sources do."""

from collections.abc import Collection, Iterator
from copy import deepcopy

from ...edit.notes import Note
from ...symmetry.copy_names import names_for_copies
from .document import Document, Json, extension
from .hierarchy import DEFAULTS, Hierarchy, channels_of
from .meshes import MAX_NAME_BYTES
from .references import redirect
from .schema import POINTER


def duplicate_nodes(tree: Hierarchy, sources: Collection[int]) -> set[int]:
    """Objects are named for the other side. Bones keep their names, by which clips are shared."""
    document = tree.document
    copies = _add_copies(tree, {index: deepcopy(tree.nodes[index]) for index in sorted(sources)})
    named = [i for i in sources if tree.is_object(i) and tree.nodes[i].get("name")]
    taken = {tree.labels[index] for index in tree.order if tree.is_object(index)}
    names = names_for_copies([tree.labels[index] for index in named], taken, MAX_NAME_BYTES)
    for index in named:
        tree.nodes[copies[index]]["name"] = names[tree.labels[index]]
    skins: dict[int, int] = {}
    for source, copy in copies.items():
        node = tree.nodes[copy]
        redirect(node, copies)
        if any(joint in copies for joint in tree.joints_of(source)):
            if node["skin"] not in skins:
                skins[node["skin"]] = _copy_skin(document, node["skin"], copies)
            node["skin"] = skins[node["skin"]]
    _copy_channels(tree, copies, transforms_only=False)
    return set(copies.values())


def stand_in_rigs(tree: Hierarchy, moving: set[int]) -> Iterator[Note]:
    """Gives a rig of its own to each mesh that parts ways with joints. Adds to `moving`."""
    parting: dict[tuple[int, bool], list[int]] = {}
    for index in tree.order:
        if any((joint in moving) != (index in moving) for joint in tree.joints_of(index)):
            parting.setdefault((tree.nodes[index]["skin"], index in moving), []).append(index)
    for (skin, moves), users in parting.items():
        rig = sorted(tree.with_ancestors(tree.joints_of(users[0])))
        copies = _add_copies(tree, {index: _bare(tree, index) for index in rig})
        _copy_channels(tree, copies, transforms_only=True)
        own_skin = _copy_skin(tree.document, skin, copies)
        if moves:
            moving.update(copies.values())
        for index in users:
            tree.nodes[index]["skin"] = own_skin
            text = "got a stand-in rig, since it and its joints were not reflected together"
            yield Note(tree.labels[index], text, False)


def _bare(tree: Hierarchy, index: int) -> Json:
    node = tree.nodes[index]
    name = tree.labels[index] if index in tree.bones else f"{tree.labels[index]} stand-in"
    return {"name": name} | {key: list(node[key]) for key in ("matrix", *DEFAULTS) if key in node}


def holders_of(document: Document) -> dict[int, list[list[int]]]:
    """For each node, the lists that hold it: its parent's children, or the roots of scenes."""
    lists = [node.get("children", []) for node in document.all("nodes")]
    lists += [scene.get("nodes", []) for scene in document.all("scenes")]
    holders: dict[int, list[list[int]]] = {}
    for members in lists:
        for index in members:
            holders.setdefault(index, []).append(members)
    return holders


def _add_copies(tree: Hierarchy, records: dict[int, Json]) -> dict[int, int]:
    """Each goes under its parent's copy, or else beside its source."""
    holders = holders_of(tree.document)
    copies = {source: tree.document.add("nodes", record) for source, record in records.items()}
    inner = set()
    for source, record in records.items():
        children = [child for child in tree.nodes[source].get("children", ()) if child in copies]
        inner.update(children)
        record.pop("children", None)
        if children:
            record["children"] = [copies[child] for child in children]
    for source, copy in copies.items():
        if source == tree.single_root:  # Below the root, it has the root's place already.
            tree.nodes[source].setdefault("children", []).append(copy)
            for key in ("matrix", *DEFAULTS):
                tree.nodes[copy].pop(key, None)
        elif source not in inner:
            for members in holders.get(source, ()):
                members.append(copy)
    return copies


def _copy_skin(document: Document, index: int, copies: dict[int, int]) -> int:
    skin = deepcopy(document.all("skins")[index])
    skin["joints"] = [copies.get(joint, joint) for joint in skin["joints"]]
    if skin.get("skeleton") in copies:
        skin["skeleton"] = copies[skin["skeleton"]]
    return document.add("skins", skin)


def _copy_channels(tree: Hierarchy, copies: dict[int, int], transforms_only: bool) -> None:
    for animation, record, node, path in list(channels_of(tree.document)):
        if node == tree.single_root and path in DEFAULTS:
            continue
        if node is not None and node in copies and (path in DEFAULTS or not transforms_only):
            animation["channels"].append(copy := deepcopy(record))
            if "node" in copy["target"]:
                copy["target"]["node"] = copies[node]
            else:
                extension(copy["target"], POINTER)["pointer"] = f"/nodes/{copies[node]}/{path}"
