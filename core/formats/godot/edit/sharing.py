"""Changing a resource for the nodes that ask, and for no others.

A resource of the scene's own is changed where it stands if all its users ask for a change. Else
each different wish gets one copy, in this scene. Other files are never written.
"""

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from ....errors import SpiritLevelError
from ..resources import Document, Fields
from ..syntax import Call, Properties, Section
from .patch import Part, Patch, Texts, section_text
from .values import STRING, quoted

# It passes over strings, so only a match with a group is a reference.
_REFERENCE = re.compile(rf'{STRING}|\b(Ext|Sub)Resource\(\s*"?([^")]*?)"?\s*\)', re.DOTALL)
_ID_LETTERS = "abcdefghijklmnopqrstuvwxyz0123456789"


class Wish(NamedTuple):
    resource: Fields
    texts: tuple[tuple[str, str | None], ...] = ()
    inner: tuple[tuple[str, "Wish"], ...] = ()
    """For the resources that it holds, each with the key that names it."""
    kind: str = ""
    """Where it must become a resource of another class."""


Wishes = Sequence[tuple[str, Wish]]


def source_of(holder: Fields, key: str) -> tuple[str, Document] | None:
    """A value as it is written, and its file. What an import made has no text."""
    for properties, document in holder.layers:
        if key in properties:
            return (
                (properties.source(key), document) if isinstance(properties, Properties) else None
            )
    return None


class Resources:
    def __init__(self, patch: Patch) -> None:
        self._patch, self._document = patch, patch.document
        self._links = patch.sections("ext_resource")
        self._made: dict[object, str] = {}
        self._ids: set[str] = set()
        self._in_place: set[Wish] = set()

    def change_in_place(self, holders: Sequence[tuple[Fields, Wishes]]) -> None:
        """Carries out the commonest wish for each resource that nobody needs as it is."""
        asked: dict[Fields, Counter[Wish]] = {}
        for _, wishes in holders:
            for _, wish in dict.fromkeys(wishes):
                asked.setdefault(wish.resource, Counter())[wish] += 1
        for resource, wishes in asked.items():
            section = self._own_section(resource)
            if section is None or self._uses[str(section.attributes["id"])] != wishes.total():
                continue
            ((wish, _),) = wishes.most_common(1)
            if len(wishes) == 1:
                self.change_in_place([(resource, wish.inner)])
            self._in_place.add(wish)
            self._patch.set_properties(section, dict(wish.texts) | self.texts(resource, wish.inner))
            if wish.kind:
                self._patch.replace(*section.attribute_spans()["type"][1:], quoted(wish.kind))

    def texts(self, holder: Fields, wishes: Wishes) -> dict[str, str]:
        """The holder's properties that must name copies."""
        swaps: dict[str, dict[Fields, str]] = {}
        for key, wish in wishes:
            if wish not in self._in_place:
                swaps.setdefault(key, {})[wish.resource] = self._copy(wish)
        return {
            key: self._imported(*source, swap)
            if (source := source_of(holder, key))
            else next(iter(swap.values()))
            for key, swap in swaps.items()
        }

    @cached_property
    def _uses(self) -> Counter[str]:
        found = _REFERENCE.finditer(re.sub(r"(?m)^\s*;.*", "", self._patch.text))
        return Counter(match[2] for match in found if match[1] == "Sub")

    @cached_property
    def _own_sections(self) -> dict[int, Section]:
        return {id(it.properties): it for it in self._patch.sections("sub_resource")}

    def _own_section(self, resource: Fields) -> Section | None:
        return self._own_sections.get(id(resource.layers[0][0]))

    def _copy(self, wish: Wish) -> str:
        if wish in self._made:
            return self._made[wish]
        resource, (properties, _) = wish.resource, wish.resource.layers[0]
        texts: Texts = dict(wish.texts) | self.texts(resource, wish.inner)
        sources = {key: source_of(resource, key) for key in properties if key not in texts}
        kept = {key: self._imported(*source, {}) for key, source in sources.items() if source}
        ordered = dict.fromkeys(properties) | kept | dict(texts)
        kind, body = wish.kind or resource.type, section_text("", ordered)
        name = self._new_id("sub_resource", kind, body)
        # Godot reads in order. Here it is after all that it holds, and before all that hold it.
        before = self._own_section(resource) or (self._links or self._document.sections[:1])[-1]
        header = f"[sub_resource type={quoted(kind)} id={quoted(name)}]"
        self._patch.add_after(before, header + body, Part.RESOURCE)
        return self._made.setdefault(wish, f"SubResource({quoted(name)})")

    def _imported(self, source: str, document: Document, swaps: Mapping[Fields, str]) -> str:
        """A value, with the resources that it names swapped, or else brought into this file."""

        def local(found: re.Match[str]) -> str:
            if not found[1]:
                return found[0]
            reference = Call(f"{found[1]}Resource", [found[2]])
            with suppress(SpiritLevelError):  # A script or a texture, say.
                if swaps and (swap := swaps.get(document.resource(reference))):
                    return swap
            if document is self._document:
                return found[0]
            if found[1] == "Sub":
                return self._copy(Wish(document.resource(reference)))
            return self._link(document.section(reference, "ext_resource"), document)

        return _REFERENCE.sub(local, source)

    def _link(self, link: Section, holder: Document) -> str:
        path = address(link, holder, self._document.folder)
        for own in self._links:
            if own.attributes.get("path") == path:
                return f"ExtResource({quoted(str(own.attributes['id']))})"
        if path not in self._made:
            name = self._new_id("ext_resource", str(len(self._links) + 1), path)
            attributes = {k: link.attributes[k] for k in ("type", "uid") if k in link.attributes}
            attributes |= {"path": path, "id": name}
            listed = " ".join(f"{key}={quoted(str(value))}" for key, value in attributes.items())
            before, gap = (
                (self._links[-1], "\n") if self._links else (self._document.sections[0], "\n\n")
            )
            self._patch.add_after(before, f"[ext_resource {listed}]", Part.LINK, gap)
            self._made[path] = f"ExtResource({quoted(name)})"
        return self._made[path]

    def _new_id(self, tag: str, stem: str, content: str) -> str:
        """It looks like one of Godot's, and is the same in each run."""
        number = crc32(content.encode(errors="replace"))
        while True:
            name = f"{stem}_" + "".join(_ID_LETTERS[number // 36**i % 36] for i in range(5))
            if name not in self._ids and not self._document.has(tag, name):
                self._ids.add(name)
                return name
            number += 1


def address(link: Section, holder: Document, folder: Path) -> str:
    """The path of an `ext_resource`, as a file in another folder must give it."""
    path = str(link.attributes.get("path", ""))
    if "://" in path or not path or holder.folder == folder:
        return path
    file = Path(os.path.normpath(holder.folder / path))
    root = holder.project.godot_root(holder.folder)
    if root and file.is_relative_to(root):
        return f"res://{file.relative_to(root).as_posix()}"
    return Path(os.path.relpath(file, folder)).as_posix()
