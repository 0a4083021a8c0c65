"""Where a scene's text names its nodes: in node paths, signals and animations."""

import re
from collections.abc import Iterator

from ..animation import node_path
from ..resources import Fields, kept
from ..syntax import Call, Properties, Section
from ..walk import Placed
from .draft import Draft
from .values import STRING

# It passes over other strings, so only a match with a group is a path.
NODE_PATH = re.compile(rf"\bNodePath\(\s*({STRING})\s*\)|{STRING}", re.DOTALL)


def path_in(found: re.Match[str]) -> str:
    return re.sub(r"\\(.)", r"\1", found[1][1:-1])


@kept
def paths_of(fields: Fields) -> list[str]:
    """In its own properties, at any depth of lists and dictionaries."""
    written = (it for it, _ in fields.layers if isinstance(it, Properties))
    sources = (properties.source(key) for properties in written for key in properties)
    matches = (it for text in sources if "NodePath" in text for it in NODE_PATH.finditer(text))
    return [path_in(found) for found in matches if found[1]]


def ends_of(draft: Draft, connection: Section) -> list[Placed | None]:
    values = (connection.attributes.get(key, "") for key in ("from", "to"))
    return [draft.root.at(node_path(it) if isinstance(it, Call) else str(it)) for it in values]


def named_nodes(draft: Draft) -> Iterator[tuple[Placed | None, Placed | None]]:
    """Each node that names another, and that other. A signal of the scene's own is of no node."""
    for node in draft.nodes:
        yield from ((node, node.at(path)) for path in paths_of(node.fields))
    for target, tracks in draft.tracks.items():
        yield from ((track.player, target) for track in tracks)
    for section in draft.document.sections:
        if section.tag == "connection":
            yield from ((None, end) for end in ends_of(draft, section))
