"""A scene as it is read, the changes planned for its nodes, and the verified text that has them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from math import hypot
from pathlib import Path
from typing import NamedTuple

from ....edit.notes import Note
from ....errors import SpiritLevelError
from ....maths.linalg import Matrix, column
from ....scene.marks import is_collision_only, named_by
from ...linked_files import normalised
from ...project import Project
from ..resources import Document, Fields, parse_document, read_document
from ..syntax import Properties
from ..tree import tree_of
from ..walk import Placed, walk
from .patch import Patch, lineage
from .properties import Settings, texts_of
from .sharing import Resources, Wish, Wishes, address
from .tracks import Track, tracks_of
from .values import quoted

# Of a matrix's size, and in the scene's units: several times what writing 32 bits loses.
_BASIS_SLACK, _PLACE_SLACK = 2e-5, 1e-3
_RESOURCE_KEYS = ("shape", "mesh", "material_override", "surface_material_override/0")


class Edit(NamedTuple):
    """Of one node."""

    settings: Settings
    wishes: Wishes = ()


OUT_OF_REACH = "Godot gives its body a random name; name the collider apart from its mesh"


class Draft:
    def __init__(self, document: Document, text: str = "") -> None:
        """`text` is what the document was parsed from, if that is not its file's."""
        self.document, self._text = document, text
        self.nodes = walk(tree_of(document).root)
        self.root = self.nodes[0]

    @classmethod
    def of_file(cls, path: Path, project: Project) -> "Draft":
        return cls(project.parsed(normalised(path), read_document))

    def text_for(self, path: Path) -> str:
        """As a file in another folder must have it, where it names files from its own."""
        patch = Patch(self.document, self.text)
        for link in patch.sections("ext_resource"):
            new = address(link, self.document, normalised(path).parent)
            if new != link.attributes.get("path", ""):
                patch.replace(*link.attribute_spans()["path"][1:], quoted(new))
        return patch.result()

    @cached_property
    def text(self) -> str:
        return self._text or self.document.project.text(self.document.path)

    def with_text(self, text: str) -> "Draft":
        return Draft(parse_document(text, self.document.path, self.document.project), text)

    @cached_property
    def by_path(self) -> dict[str, Placed]:
        return {node.path: node for node in self.nodes}

    @cached_property
    def tracks(self) -> dict[Placed | None, list[Track]]:
        """By the node that they set."""
        tracks: dict[Placed | None, list[Track]] = {}
        for track in tracks_of(self.nodes):
            tracks.setdefault(track.target, []).append(track)
        return tracks

    def is_moved(self, node: Placed) -> bool:
        """Whether something sets its transform as the game runs."""
        return node.is_keyed or any(track.is_placing for track in self.tracks.get(node, ()))

    def is_out_of_reach(self, node: Placed) -> bool:
        """Godot names a model's collider at random if a sibling has its plain name."""
        above = (it for it in lineage(node) if not it.fields.layers[-1][1].sections)
        return any(
            it.fields.type == "StaticBody3D" and is_collision_only(it.node.name) for it in above
        )

    def matching(self, patterns: Sequence[str]) -> list[Placed]:
        """By path, name or group."""
        names = (
            (it, node)
            for node in self.nodes
            for it in (node.path, node.node.name, *node.node.groups)
        )
        try:
            return list(dict.fromkeys(named_by(patterns, [(it, [node]) for it, node in names])))
        except SpiritLevelError as error:
            raise SpiritLevelError(
                str(error).replace("object or collection", "node or group")
            ) from None

    def require_godot_4(self) -> None:
        if self.document.is_godot_3:
            raise SpiritLevelError("it is a scene of Godot 3; only those of Godot 4 are edited")

    def edited(self, edits: Mapping[Placed, Edit], worlds: Mapping[Placed, Matrix]) -> "Draft":
        """Read again, and verified: each node is at its place in `worlds`, or else where it was."""
        patch = Patch(self.document, self.text)
        resources = Resources(patch)
        resources.change_in_place([(node.fields, edit.wishes) for node, edit in edits.items()])
        for node, (settings, wishes) in edits.items():
            texts = texts_of(node.fields, settings, has_own_layer=node.section is not None)
            patch.set_on(node, texts | resources.texts(node.fields, wishes))
        text = patch.result()
        after = self if text == self.text else self.with_text(text)
        after.verify(self.nodes, worlds, edits)
        return after

    def verify(
        self, nodes: Sequence[Placed], worlds: Mapping[Placed, Matrix], edits: Mapping[Placed, Edit]
    ) -> None:
        """That it holds just these nodes of another draft, as planned."""
        if self.by_path.keys() != {node.path for node in nodes}:
            raise unverified("it would not hold the nodes that it should")
        seen: set[tuple[Wish, Fields]] = set()
        for old in nodes:
            new = self.by_path[old.path]
            if not is_in_place(new.world, worlds.get(old, old.world)):
                raise unverified(f'"{old.path}" would not be in its place')
            wishes = dict(edits[old].wishes) if old in edits else {}
            for key in _RESOURCE_KEYS if new.fields is not old.fields else ():
                before, after = _resource(old.fields, key), _resource(new.fields, key)
                if (
                    before
                    and after
                    and (pair := (wishes.get(key, Wish(before)), after)) not in seen
                ):
                    seen.add(pair)
                    if _numbers(after, ()) != _numbers(before, pair[0].texts):
                        raise unverified(f'the {key} of "{old.path}" would not be right')


def _resource(node: Fields, key: str) -> Fields | None:
    with suppress(SpiritLevelError):
        return node.resource(key)
    return None


def _numbers(resource: Fields, changes: Sequence[tuple[str, str | None]]) -> dict[str, str]:
    """Its properties as they are written, but for the resources that it holds."""
    properties = resource.layers[0][0]
    own = (
        {key: properties.source(key) for key in properties}
        if isinstance(properties, Properties)
        else {}
    )
    texts = (own | dict(changes)).items()
    return {key: "".join(text.split()) for key, text in texts if text and "Resource(" not in text}


def is_in_place(found: Matrix, expected: Matrix) -> bool:
    if found == expected:
        return True
    size = max(hypot(*column(expected, axis)) for axis in range(3))
    slacks = (*[_BASIS_SLACK * size] * 3, _PLACE_SLACK + 2e-6 * hypot(*column(expected, 3)))
    return all(
        abs(a - b) <= slack
        for rows in zip(found[:3], expected[:3], strict=True)
        for a, b, slack in zip(*rows, slacks, strict=True)
    )


def unverified(what: str) -> SpiritLevelError:
    return SpiritLevelError(f"nothing was written, because {what}; please report this scene")


class Result(NamedTuple):
    draft: Draft
    changed: int
    notes: list[Note]
