"""Changes to the text of a scene, which leave every other character as it is."""

import re
from collections.abc import Iterable, Mapping
from enum import IntEnum

from ..resources import Document
from ..syntax import Section
from ..walk import Placed
from .values import quoted

Texts = Mapping[str, str | None]
"""The values of properties as they are to be written. None takes one out."""
Splice = tuple[int, int, str]

# In the order in which Godot saves them. A key that is not here comes before the script.
_ORDER = (
    *("unique_name_in_owner", "process_mode", "process_priority", "editor_description"),
    *("resource_local_to_scene", "resource_name", "transform", "visible", "modulate"),
    *("self_modulate", "show_behind_parent", "top_level", "light_mask", "z_index"),
    *("y_sort_enabled", "texture_filter", "texture_repeat", "material", "position"),
    *("offset_left", "offset_top", "offset_right", "offset_bottom", "rotation", "scale", "skew"),
    *("top_radius", "bottom_radius", "radius", "height"),
)
_RANKS = {key: rank for rank, key in enumerate(_ORDER)}
_REST_OF_LINE = re.compile(r"[ \t]*(?:;[^\r\n]*)?")
_LINE_END = re.compile(r"\r\n|\r|\n")


class Part(IntEnum):
    """Of things that are added at one place, Godot needs them in this order."""

    PROPERTY = 0
    LINK = 1
    RESOURCE = 2
    NODE = 3
    CONNECTION = 4
    EDITABLE = 5


def spliced(text: str, splices: Iterable[Splice], start: int = 0, end: int | None = None) -> str:
    """Of two insertions at one place, the earlier comes first."""
    parts = []
    for first, last, new in sorted(splices, key=lambda splice: splice[:2]):
        parts += [text[start:first], new]
        start = max(start, last)
    return "".join([*parts, text[start:end]])


class Patch:
    def __init__(self, document: Document, text: str) -> None:
        """`document` is what `text` parses to."""
        self.document, self.text = document, text
        found = _LINE_END.search(text)
        self._newline = found[0] if found else "\n"
        self._splices: list[tuple[Part, Splice]] = []
        self._editable = {it.attributes.get("path") for it in self.sections("editable")}

    def sections(self, tag: str) -> list[Section]:
        return [section for section in self.document.sections if section.tag == tag]

    def result(self) -> str:
        splices = [splice for _, splice in sorted(self._splices, key=lambda it: it[0])]
        header = self.document.sections[0]
        added = sum(part in (Part.LINK, Part.RESOURCE) for part, _ in self._splices)
        if added and isinstance(steps := header.attributes.get("load_steps"), int):
            _, start, end = header.attribute_spans()["load_steps"]
            splices.append((start, end, str(steps + added)))
        return spliced(self.text, splices)

    def replace(self, start: int, end: int, text: str, part: Part = Part.PROPERTY) -> None:
        self._splices.append((part, (start, end, _LINE_END.sub(self._newline, text))))

    def line_end(self, position: int) -> int:
        """Past any remark."""
        rest = _REST_OF_LINE.match(self.text, position)
        return rest.end() if rest else position

    def add_after(self, section: Section, text: str, part: Part, gap: str = "\n\n") -> None:
        end = self.line_end(section.end)
        self.replace(end, end, gap + text, part)

    def remove(self, section: Section) -> None:
        """With the blank line before it."""
        start = section.start
        while self.text[start - 1].isspace():
            start -= 1
        self.replace(start, self.line_end(section.end), "")

    def property_splices(self, section: Section, texts: Texts) -> list[Splice]:
        spans, splices = section.properties.spans, []
        for key in sorted(texts, key=rank_of):
            if (text := texts[key]) is None:
                splices += [(*self._line_of(section, key), "")] if key in spans else []
            elif key in spans:
                splices.append((*spans[key][1:], text))
            else:
                earlier = (span[2] for it, span in spans.items() if rank_of(it) <= rank_of(key))
                end = self.line_end(max(earlier, default=section.header_end))
                splices.append((end, end, section_text("", {key: text})))
        return splices

    def set_properties(self, section: Section, texts: Texts) -> None:
        for splice in self.property_splices(section, texts):
            self.replace(*splice)

    def _line_of(self, section: Section, key: str) -> tuple[int, int]:
        """A property, with the line end before it unless a remark follows."""
        start, _, end = section.properties.spans[key]
        if ";" in self.text[end : self.line_end(end)]:
            return start, end
        while self.text[start - 1] in " \t":
            start -= 1
        before = self.text[start - 2 : start]
        return start - len(before) + len(
            before.removesuffix("\n").removesuffix("\r")
        ), self.line_end(end)

    def set_on(self, node: Placed, texts: Texts) -> None:
        """A node that an instance brings gets an override."""
        if node.section:
            self.set_properties(node.section, texts)
        elif node.parent and any(texts.values()):
            sections = (above.section for above in lineage(node))
            header = f"[node name={quoted(node.node.name)} parent={quoted(path_text(node.parent))}]"
            self.add_after(next(filter(None, sections)), section_text(header, texts), Part.NODE)
            self._open_instances(node.parent)

    def _open_instances(self, parent: Placed) -> None:
        """Godot's editor drops the overrides inside an instance whose children are not editable."""
        instances = []
        for above in lineage(parent):
            if above.node.prefab and above.parent:
                instances.append(above.path)
            if not above.is_inherited:
                break
        for path in reversed(instances):
            self.make_editable(path)

    def make_editable(self, path: str) -> None:
        if path not in self._editable:
            gap = "\n" if self._editable else "\n\n"
            self._editable.add(path)
            text = f"[editable path={quoted(path)}]"
            self.add_after(self.document.sections[-1], text, Part.EDITABLE, gap)


def lineage(node: Placed | None) -> Iterable[Placed]:
    """Itself, then its ancestors."""
    while node:
        yield node
        node = node.parent


def path_text(node: Placed) -> str:
    """As headers name it."""
    return node.path if node.parent else "."


def rank_of(key: str) -> int:
    return _RANKS.get(key, len(_RANKS) + (key == "script" or key.startswith("metadata/")))


def section_text(header: str, texts: Texts) -> str:
    keys = (key for key in sorted(texts, key=rank_of) if texts[key] is not None)
    return header + "".join(f"\n{_key_text(key)} = {texts[key]}" for key in keys)


def _key_text(key: str) -> str:
    return key if re.fullmatch(r"[\w/:]+", key, re.ASCII) else quoted(key)
