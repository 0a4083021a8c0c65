"""The scenes of a file that has several. An engine shows one at a time."""

from .document import Document
from .hierarchy import Hierarchy, channels_of


def scene_names(document: Document) -> dict[int, str]:
    """Of those that hold something, with the default one first."""
    scenes = document.all("scenes")
    order = sorted(range(len(scenes)), key=lambda index: index != document.root.get("scene"))
    return {i: scenes[i].get("name") or f"Scene {i}" for i in order if scenes[i].get("nodes")}


def keep_scene(document: Document, index: int) -> None:
    """Makes the nodes of other scenes bare. Its objects get names that are unique in the file."""
    tree, scene = Hierarchy(document), document.all("scenes")[index]
    shown, labels = tree.with_descendants(scene["nodes"]), tree.labels
    for number, node in enumerate(tree.nodes):
        if number in shown:
            node["name"] = labels[number]
        else:
            tree.nodes[number] = {key: node[key] for key in ("children",) if key in node}
    kept = {id(channel.record) for channel in channels_of(document) if channel.node in shown}
    for animation in document.all("animations"):
        animation["channels"] = [record for record in animation["channels"] if id(record) in kept]
    document.root["animations"] = [a for a in document.all("animations") if a["channels"]]
    # Blender's importer needs a place for every node.
    rest = [number for number in tree.order if number not in shown and number not in tree.parents]
    document.root.update(scene=0, scenes=[scene | {"nodes": scene["nodes"] + rest}])
