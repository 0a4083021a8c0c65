"""Copies of nodes, which lie where their sources do, and name each other as those do."""

import re
from collections.abc import Iterator, Sequence
from zlib import crc32

from ....edit.notes import Note
from ....maths.symmetry import symmetry_of
from ....symmetry.copy_names import other_side
from ....symmetry.teams import DEFAULT_TEAMS, Teams
from ..classes import Space
from ..scripts import names_node, script_of
from ..syntax import Section
from ..walk import Placed
from .draft import Draft, is_in_place, unverified
from .patch import Part, Patch, Splice, lineage, spliced
from .references import NODE_PATH, ends_of, path_in
from .sharing import Resources, Wishes
from .tracks import PLAYERS, Track, root_of, wishes_for
from .values import numbers_of, quoted

_ONE_FOR_A_LEVEL = (
    "DirectionalLight3D",
    "DirectionalLight2D",
    "CanvasModulate",
    "WorldEnvironment",
)
_WORD = re.compile(r'(&?)"(\w+)"')


def with_copies(
    draft: Draft, tops: Sequence[Placed], normal: Sequence[float], is_whole: bool
) -> tuple[Draft, list[Placed], list[Note]]:
    """The scene with the copies in it, and those of the `tops`."""
    notes = []
    for top in tops:
        if top.parent is None:
            notes.append(Note(top.path, "was not copied, as a scene has only one root"))
        elif top.is_inherited and _has_a_place(top):
            text = "was not copied, as another scene brings it; reflect it there, or its instance"
            notes.append(Note(top.path, text))
    tops = [top for top in tops if top.parent and not top.is_inherited]
    copier = _Copier(draft, _worth_copying(draft, tops) if is_whole else tops, normal)
    after = draft.with_text(copier.text())
    expected = {node.path: node for node in draft.nodes} | {
        "/".join(copier.steps(node)): node for node in copier.copied
    }
    if after.by_path.keys() != expected.keys():
        raise unverified("it would not hold the copies that it should")
    for path, source in expected.items():
        if not is_in_place(after.by_path[path].world, source.world):
            raise unverified(f'"{path}" would not be in its place')
    copies = [after.by_path["/".join(copier.steps(top))] for top in copier.tops]
    return after, copies, notes + copier.notes


def _has_a_place(top: Placed) -> bool:
    space = next(
        filter(lambda it: it is not Space.NONE, (n.space for n in lineage(top.parent))), None
    )
    return any(
        node.space is (space or node.space) and node.space is not Space.NONE
        for node in top.family()
        if node.fields.type not in _ONE_FOR_A_LEVEL
    )


def _worth_copying(draft: Draft, tops: Sequence[Placed]) -> list[Placed]:
    """Of a whole scene: not its sun, music or menus; but a player that animates only what is."""
    kept = {top for top in tops if _has_a_place(top)}
    targets: dict[Placed, list[Placed | None]] = {}
    for target, tracks in draft.tracks.items():
        for track in tracks:
            targets.setdefault(track.player, []).append(target)
    players = {p for p, its in targets.items() if all(kept.intersection(lineage(it)) for it in its)}
    return [top for top in tops if top in kept or top in players]


class _Copier:
    def __init__(self, draft: Draft, tops: Sequence[Placed], normal: Sequence[float]) -> None:
        self._draft, self.tops = draft, tops
        self._patch = Patch(draft.document, draft.text)
        x, y, z = normal
        compass = (x, -z, y) if draft.root.space is Space.SOLID else (x, -y, 0)
        self._teams = Teams(DEFAULT_TEAMS, symmetry_of("MIRROR", 2, compass, (0, 0, 1), (0, 0, 0)))
        self.notes: list[Note] = []
        self.copied: dict[Placed, str] = {}
        """With the name of each one's copy."""
        self._taken: dict[Placed | None, set[str]] = {}
        self._numbers: dict[tuple[Placed, str], int] = {}
        self._unique = {n.node.name for n in draft.nodes if _is_unique(n) and not n.is_inherited}
        self._used_ids: set[object] = {
            it.attributes.get("unique_id") for it in self._patch.sections("node")
        }
        self._ids: dict[object, int] = {}
        for top in tops:
            self.copied[top] = self._free_name(top)
            scripts = {script_of(member.fields) for member in top.family()} - {""}
            for node in top.family():
                self._name_children(node, scripts)

    def _free_name(self, top: Placed) -> str:
        """The other team's, or else the next number, as Godot's editor gives it."""
        assert top.parent is not None
        taken = self._taken.setdefault(top.parent, set(top.parent.children))
        name = self._teams.renamed(top.node.name, 1)
        stem = name.rstrip("0123456789")
        digits, number = len(name) - len(stem), int(name[len(stem) :][-9:] or 1)
        while name in taken or (_is_unique(top) and name in self._unique):
            number = max(number, self._numbers.get((top.parent, stem), 0)) + 1
            name, self._numbers[top.parent, stem] = f"{stem}{number:0{digits}}", number
        taken.add(name)
        return name

    def _name_children(self, node: Placed, scripts: set[str]) -> None:
        """A name stays where another scene gives it, or a script of the copy's may look for it."""
        for name, child in node.children.items():
            other = name if child.is_inherited else self._teams.renamed(name, 1)
            if other != name:
                # A rig's script finds its left and right parts by names that it puts together.
                is_limb = bool(scripts) and other == other_side(name)
                if other in node.children or is_limb or any(names_node(s, name) for s in scripts):
                    other = name
            self.copied[child] = other

    def steps(self, node: Placed) -> list[str]:
        """From the root to its copy, or to itself if it has none."""
        return [self.copied.get(it, it.node.name) for it in lineage(node) if it.parent][::-1]

    def text(self) -> str:
        patch, resources = self._patch, Resources(self._patch)
        wishes = wishes_for(dict(self._redirected_tracks()))
        for node in self.copied:
            if node.section and not node.is_inherited and "unique_id" in node.section.attributes:
                self._ids[node.section.attributes["unique_id"]] = self._new_id(node)
        for top in self.tops:
            written = sorted((n for n in top.family() if n.section), key=lambda node: node.line)
            assert written[-1].section is not None
            for node in written:
                text = self._section_text(node, resources, wishes.get(node, ()))
                patch.add_after(written[-1].section, text, Part.NODE)
        for node in self.copied:
            if not node.section and node in wishes:
                self.notes.append(Note(node.path, "has a copy that still animates the originals"))
        self._copy_connections()
        for section in patch.sections("editable"):
            if (node := self._draft.root.at(str(section.attributes.get("path")))) in self.copied:
                patch.make_editable("/".join(self.steps(node)))
        return patch.result()

    def _new_id(self, node: Placed) -> int:
        number = crc32("/".join(self.steps(node)).encode(errors="replace")) >> 1
        while number in self._used_ids or not number:
            number = (number + 1) % 2**31
        self._used_ids.add(number)
        return number

    def _section_text(self, node: Placed, resources: Resources, wishes: Wishes) -> str:
        section, patch, (*above, name) = node.section, self._patch, self.steps(node)
        assert section is not None
        attributes = {"name": quoted(name), "parent": quoted("/".join(above) or ".")}
        if not node.is_inherited and "unique_id" in section.attributes:
            attributes["unique_id"] = str(self._ids[section.attributes["unique_id"]])
        if groups := section.attributes.get("groups"):
            swapped = [self._teams.swapped(str(group), 1) for group in groups]
            if swapped != groups:
                attributes["groups"] = f"[{', '.join(map(quoted, swapped))}]"
        splices = self._header_splices(section, attributes)
        if node.parent not in self.copied and "index" in section.attributes:
            start, _, end = section.attribute_spans()["index"]
            splices.append((start - 1, end, ""))
        texts = dict(self._properties(node, section)) | resources.texts(node.fields, wishes)
        splices += patch.property_splices(section, texts)
        return spliced(patch.text, splices, section.start, patch.line_end(section.end))

    def _header_splices(self, section: Section, attributes: dict[str, str]) -> list[Splice]:
        spans = section.attribute_spans()
        for key in spans.keys() & {"parent_id_path", "from_uid_path", "to_uid_path"}:
            # Only the first of these ids is of this scene.
            if ids := numbers_of(section.attributes[key]):
                listed = ", ".join(map(str, [self._ids.get(ids[0], ids[0]), *ids[1:]]))
                attributes[key] = f"PackedInt32Array({listed})"
        return [(*spans[key][1:], text) for key, text in attributes.items()]

    def _properties(self, node: Placed, section: Section) -> Iterator[tuple[str, str | None]]:
        def redirected(found: re.Match[str]) -> str:
            if not found[1] or (path := self._redirected(node, path_in(found))) == path_in(found):
                return found[0]
            return f"NodePath({quoted(path)})"

        for key in section.properties:
            source = text = section.properties.source(key)
            if "NodePath" in source:
                text = NODE_PATH.sub(redirected, source)
            elif (key.startswith("metadata/") or "team" in key) and (
                word := _WORD.fullmatch(source)
            ):
                text = word[1] + quoted(self._teams.swapped(word[2], 1))
            if text != source:
                yield key, text
        if node.fields.type == "Camera3D" and node.fields.flag("current"):
            yield "current", "false"
        if _is_unique(node) and not node.is_inherited and self.copied[node] in self._unique:
            yield "unique_name_in_owner", None
            scripts = (script_of(it.fields) for it in lineage(node) if it in self.copied)
            if any(f"%{node.node.name}" in script for script in scripts):
                text = "is found by its unique name, so its copy's script finds the original"
                self.notes.append(Note(node.path, text))
        elif _is_unique(node):
            self._unique.add(self.copied[node])

    def _redirected(self, start: Placed, path: str) -> str:
        """The way from the copy of `start` to the copy of what the path names."""
        nodes, colon, rest = path.partition(":")
        target = start.at(nodes) if nodes and not nodes.startswith("/") else None
        if target is None:
            return path
        here, there = self.steps(start), self.steps(target)
        shared = next(
            (i for i, it in enumerate(zip(here, there, strict=False)) if it[0] != it[1]),
            min(len(here), len(there)),
        )
        way = "/".join([".."] * (len(here) - shared) + there[shared:]) or "."
        is_right = nodes.startswith("%") and (target not in self.copied or target.is_inherited)
        return path if is_right else way + colon + rest

    def _redirected_tracks(self) -> Iterator[tuple[Track, tuple[str, str]]]:
        idle: dict[str, Note] = {}
        for target, tracks in self._draft.tracks.items():
            for track in tracks:
                if track.player in self.copied and (root := root_of(track.player)):
                    if (path := self._redirected(root, track.path)) != track.path:
                        yield track, ("path", f"NodePath({quoted(path)})")
                elif target and target in self.copied and track.player.fields.type in PLAYERS:
                    text = "has a copy that is not animated; select its player too"
                    idle[target.path] = Note(target.path, text, detail=f'"{track.player.path}"')
        self.notes += idle.values()

    def _copy_connections(self) -> None:
        connections = self._patch.sections("connection")
        for section in connections:
            source, target = ends_of(self._draft, section)
            if source and target and (source in self.copied or target in self.copied):
                ends = {"from": source, "to": target}
                paths = {key: quoted("/".join(self.steps(it)) or ".") for key, it in ends.items()}
                splices = self._header_splices(section, paths)
                text = spliced(self._patch.text, splices, section.start, section.header_end)
                self._patch.add_after(connections[-1], text, Part.CONNECTION, "\n")


def _is_unique(node: Placed) -> bool:
    return node.fields.flag("unique_name_in_owner")
