"""Where one node names another, in the extensions that we know."""

from collections.abc import Iterator, Mapping

from .document import Json, object_at
from .schema import KHR_BODY, LEVELS_OF_DETAIL, OMI_BODY, OMI_JOINT

_HUBS = "MOZ_hubs_components"
_GEOMETRY = [(KHR_BODY, role, "geometry", "node") for role in ("collider", "trigger")]
# Each leads from a node's extensions to the index of a node, or to a list of them.
_PATHS = (
    (LEVELS_OF_DETAIL, "ids"),
    *_GEOMETRY,
    (KHR_BODY, "trigger", "nodes"),
    *((name, "joint", "connectedNode") for name in (KHR_BODY, "KHR_rigid_bodies", "MSFT_physics")),
    (OMI_BODY, "trigger", "nodes"),
    *((OMI_JOINT, key) for key in ("nodeA", "nodeB", "connectedNode")),
    ("OMI_vehicle_body", "pilotSeat"),
    *(
        ("VRMC_node_constraint", "constraint", kind, "source")
        for kind in ("roll", "aim", "rotation")
    ),
)
NAMING_FROM_THE_FILE = ("KHR_interactivity", "VRMC_springBone", "VRMC_vrm", "VRM")
"""Extensions of the whole file that name nodes, and have no place for a second set."""


def redirect(node: Json, copies: Mapping[int, int]) -> None:
    """Makes a copy name the copies of what its source names."""

    def copy_of(value: object) -> object:
        return copies.get(int(value), value) if isinstance(value, int | float) else value

    for holder, key in _references(node):
        value = holder[key]
        holder[key] = list(map(copy_of, value)) if isinstance(value, list) else copy_of(value)


def geometry_links(node: Json) -> list[Json]:
    """The objects whose `node` lends its meshes to a physics shape."""
    holders = (object_at(node, "extensions", *path[:-1]) for path in _GEOMETRY)
    return [holder for holder in holders if "node" in holder]


def _references(node: Json) -> Iterator[tuple[Json, str]]:
    for *path, key in _PATHS:
        if key in (holder := object_at(node, "extensions", *path)):
            yield holder, key
    waiting: list[object] = [object_at(node, "extensions", _HUBS)]
    for value in waiting:
        if isinstance(value, list):
            waiting += value
        elif isinstance(value, dict):
            waiting += value.values()
            if value.get("__mhc_link_type") == "node" and "index" in value:
                yield value, "index"
