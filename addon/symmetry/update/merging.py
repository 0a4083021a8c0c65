"""Bringing a copy up to date beside a fresh image, while keeping what the user changed on it.

Three states are compared, an aspect at a time: the copy, the fresh image, and the base, which is
what the last fresh image was. Where only the image has left the base, the copy follows it.
"""

from collections.abc import Iterable, Mapping, Set
from functools import partial
from typing import NamedTuple

from bpy.types import ID, Collection, Object

from ....core.maths.linalg import matrices_close
from ...derived.duplicates import light_last_like, rename
from ...derived.tokens import Tokens
from ...scene.matrices import rows
from ...write.journal import Journal
from ..stored.aspects import CHANNELS, HOMES, MATERIALS, STACKS
from ..stored.copy_digests import CopyDigests, Digested
from .transfer import keep_materials, materials_of, transfer


class Merged(NamedTuple):
    copy: Object
    """The one that it was, unless only the fresh image could hold the change."""
    conflicts: set[str]
    dropped: set[ID]
    """Blocks that were derived for it, unedited, and that it no longer needs."""
    followed: set[str]


class Merger:
    def __init__(self, journal: Journal, tokens: Tokens, prints: CopyDigests) -> None:
        self._journal, self._tokens, self._prints = journal, tokens, prints

    def merge(
        self,
        copy: Object,
        image: Object,
        readings: tuple[Digested, Digested],
        base: Mapping[str, str],
        clashing: Iterable[str],
        overruled: Set[str],
    ) -> Merged:
        """`clashing` are the conflicts of last time. `overruled` aspects follow in any case."""
        (mine, derived, _), theirs = readings[0], readings[1].digests
        differing = {a for a in mine.keys() | theirs.keys() if mine.get(a) != theirs.get(a)}
        edited = differing and differing & self._prints.edited(copy, mine, base)
        kept = edited - overruled
        if kept & CHANNELS and matrices_close(
            rows(copy.matrix_basis), rows(image.matrix_basis), 1e-5
        ):
            kept -= CHANNELS  # Both were given one pose, in other numbers.
        conflicts = {a for a in kept if theirs.get(a) != base.get(a) or a in clashing}
        following = differing - kept
        if MATERIALS in following and "data" not in kept:
            following.add("data")  # The data holds them, unless a slot is the object's.
        materials = materials_of(copy)
        transfer(self._journal, following - {HOMES}, image, copy)
        if MATERIALS in kept:
            keep_materials(self._journal, copy, materials)
        conflicts -= {stack for stack in STACKS if _in_one_order(copy, image, stack)}
        refused = self._lacking(copy, following, theirs)
        if refused and self._take_edits(image, copy, kept, mine):
            copy, refused = self._replace(copy, image), set()
        dropped = {block for aspect in following - edited for block in derived.get(aspect, ())}
        return Merged(copy, conflicts | refused, dropped, following)

    def _lacking(self, obj: Object, aspects: set[str], wanted: Mapping[str, str]) -> set[str]:
        """An item leaves its stack only when the update ends, so stacks go by their items."""
        aspects = {
            aspect
            for aspect in aspects - {HOMES, *STACKS}
            if aspect in wanted or aspect.partition("/")[0] not in STACKS
        }
        now = self._prints.read(obj, ()).digests if aspects else {}
        return {aspect for aspect in aspects if now.get(aspect) != wanted.get(aspect)}

    def _take_edits(
        self, image: Object, copy: Object, edited: set[str], mine: Mapping[str, str]
    ) -> bool:
        transfer(self._journal, edited - {HOMES}, copy, image)
        return not self._lacking(image, edited, mine)

    def _replace(self, copy: Object, image: Object) -> Object:
        """Python cannot write drivers, physics or a type. The image takes the copy's place."""
        journal, name = self._journal, copy.name
        states = _states_of(copy)
        copy.user_remap(image)
        journal.on_failure(partial(image.user_remap, copy))
        rename(journal, {copy: f".{copy.session_uid}", image: name})
        self._tokens.hand_over(journal, copy, image)
        journal.discard([copy])
        if states:
            image.hide_set(states[0])
            image.select_set(states[1])
        return image


def move_homes(
    journal: Journal,
    copy: Object,
    old: Iterable[Collection],
    new: Mapping[Collection, Object | None],
) -> None:
    """`new` gives, for a collection that links lights, the object whose part the copy shares."""
    old = set(old)
    for home, model in new.items():
        if home not in old:
            journal.link(home, copy)
            if model:
                light_last_like(home, model)
    for home in old - new.keys():
        journal.unlink(home, copy)


def _in_one_order(copy: Object, image: Object, stack: str) -> bool:
    ours, theirs = (getattr(obj, stack).keys() for obj in (copy, image))
    return [name for name in ours if name in theirs] == [name for name in theirs if name in ours]


def _states_of(obj: Object) -> tuple[bool, bool] | None:
    """Whether it is hidden and selected. None if it is neither, as outside the view layer."""
    hidden, selected = obj.hide_get(), obj.select_get()
    return (hidden, selected) if hidden or selected else None
