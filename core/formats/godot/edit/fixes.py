"""The fixes of `check --fix`: only those after which the game plays as its author meant."""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ....scene.changes import Change, Delete, Fix, Unscale
from ...project import Project
from ..scripts import names_node, script_of
from ..walk import Placed
from .draft import Draft
from .outsiders import Outsiders, Uses, outsiders_of
from .patch import Patch, lineage
from .references import NODE_PATH, named_nodes, path_in
from .repair import RepairPlan, families
from .tracks import has_unread_tracks

# A script with one of these words may count on the axes or the sizes that a repair changes.
_GEOMETRY_WORDS = re.compile(
    r"scale|transform|basis|shape|polygon|position|add_?child", re.IGNORECASE
)


class FixedText(NamedTuple):
    text: str
    done: list[Fix]


def fixable(path: Path, fixes: Sequence[Fix], project: Project) -> list[Fix]:
    """Those that `fixed_text` would carry out. It makes no text, and so costs little."""
    return _Judge(Draft.of_file(path, project)).allowed(fixes)


def fixed_text(path: Path, fixes: Sequence[Fix], project: Project) -> FixedText:
    """Read again and verified, and not yet written. It has no byte order mark."""
    draft = Draft.of_file(path, project)
    done = _Judge(draft).allowed(fixes)
    changes = [change for fix in done for change in fix.changes]
    if doomed := [draft.by_path[it.node.name] for it in changes if isinstance(it, Delete)]:
        draft = _without(draft, doomed)
    scaled = (draft.by_path.get(it.node.name) for it in changes if isinstance(it, Unscale))
    plan = RepairPlan(draft, families(draft, filter(None, scaled)))
    return FixedText(draft.edited(plan.edits, plan.worlds).text, done)


def _without(draft: Draft, tops: Sequence[Placed]) -> Draft:
    patch, gone = Patch(draft.document, draft.text), set(families(draft, tops))
    for node in gone:
        if node.section:
            patch.remove(node.section)
    for section in patch.sections("editable"):
        if draft.root.at(str(section.attributes.get("path"))) in gone:
            patch.remove(section)
    after = draft.with_text(patch.result())
    after.verify([node for node in draft.nodes if node not in gone], {}, {})
    return after


class _Judge:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft

    def allowed(self, fixes: Sequence[Fix]) -> list[Fix]:
        return [fix for fix in fixes if fix.changes and all(map(self._allows, fix.changes))]

    def _allows(self, change: Change) -> bool:
        if not (node := self._draft.by_path.get(change.node.name)) or self._has_unread_tracks:
            return False
        if isinstance(change, Delete):
            return self._can_delete(node)
        return isinstance(change, Unscale) and self._can_unscale(node)

    @cached_property
    def _has_unread_tracks(self) -> bool:
        return any(map(has_unread_tracks, self._draft.nodes))

    @cached_property
    def _outsiders(self) -> Outsiders:
        return outsiders_of(self._draft.document)

    @cached_property
    def _uses(self) -> Uses:
        return self._outsiders.uses(self._draft)

    @cached_property
    def _namers(self) -> dict[Placed | None, list[Placed | None]]:
        namers: dict[Placed | None, list[Placed | None]] = {}
        for holder, target in named_nodes(self._draft):
            namers.setdefault(target, []).append(holder)
        return namers

    @cached_property
    def _names_in_resources(self) -> set[str]:
        """Such paths start at a node that only the resource's user knows, so any step counts."""
        draft = self._draft
        own = (it for it in draft.document.sections if it.tag == "sub_resource")
        texts = (draft.text[section.start : section.end] for section in own)
        paths = (it for text in texts if "NodePath" in text for it in NODE_PATH.finditer(text))
        return {step for it in paths if it[1] for step in re.split("[/:%]", path_in(it))}

    def _can_delete(self, node: Placed) -> bool:
        if node.is_inherited or not (node.parent and node.section):
            return False
        family = set(node.family())
        if any(not family.issuperset(self._namers.get(member, ())) for member in family):
            return False
        if node.node.name in self._names_in_resources or self._has_twin_by_name(node):
            return False
        unique = (
            it for it in family if not it.is_inherited and it.fields.flag("unique_name_in_owner")
        )
        if any(names_node(self._outsiders.scripts, it.node.name) for it in (node, *unique)):
            return False
        return self._uses.is_whole and family.isdisjoint(self._uses.named)

    def _has_twin_by_name(self, node: Placed) -> bool:
        """A merge may leave two siblings of one name, and a path then means either."""
        assert node.parent and node.section
        name = node.section.attributes.get("name")
        return any(str(it).startswith(f"{name} (line ") for it in node.parent.children)

    def _can_unscale(self, node: Placed) -> bool:
        if self._draft.document.is_godot_3:
            return False
        family = list(node.family())
        scripted = (script_of(it.fields) for it in (node, *node.children.values()))
        if any(map(_GEOMETRY_WORDS.search, scripted)) or any(it.node.unread for it in family):
            return False
        plan = RepairPlan(self._draft, family)
        if not plan.faulty or plan.left or plan.undoing_bodies:
            return False
        if any(_GEOMETRY_WORDS.search(script_of(it.fields)) for it in plan.edits):
            return False
        above = (script_of(it.fields) for it in lineage(node.parent))
        if any(names_node(it, node.node.name) and _GEOMETRY_WORDS.search(it) for it in above):
            return False
        if node.parent is None and self._is_spawned():
            return False
        return self._uses.is_whole and self._uses.reshaped.keys().isdisjoint(plan.edits)

    def _is_spawned(self) -> bool:
        """Whoever makes an instance may give its root another transform."""
        document = self._draft.document
        addresses = filter(None, (document.path.name, document.sections[0].attributes.get("uid")))
        return bool(self._uses.users) or any(it in self._outsiders.scripts for it in addresses)
