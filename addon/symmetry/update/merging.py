"""Bringing a copy up to date beside its source's image, while keeping what the user changed on it.

Three states are compared, an aspect at a time: the copy, the image, and the base, which is what the
last image was. Where only the image has left the base, the copy follows it. Place and shape are
compared as they are seen, which `following.py` does.
"""

from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from bpy.types import Mesh, Object
from numpy.linalg import inv

from ....core.maths.linalg import matrices_close
from ...derived.names import rename
from ...derived.tokens import Tokens
from ...scene.matrices import parent_inverse, rows
from ...write.journal import Journal
from ..stored.aspects import (
    BLOCK,
    CHANNELS,
    DATA,
    HOMES,
    MATERIALS,
    PLACEMENT,
    STACKS,
    is_of_data,
    shape_aspect,
)
from ..stored.copy_digests import CopyDigests
from ..stored.sightings import alike, resting_world, unpacked
from .data_merging import DataMerger
from .following import Course, Courses, Pair, sightings_after
from .placing import Riders, hang_from, has_place_of, needs_shear, place
from .tally import Tally
from .transfer import keep_materials, materials_of, transfer


class Merged(NamedTuple):
    copy: Object
    """The one that it was, unless only the image could hold the change."""
    conflicts: set[str]
    sightings: dict[str, str]
    """For its entry."""


@dataclass
class _Verdict:
    """Of the aspects in which a copy and its image differ."""

    following: set[str]
    kept: set[str]
    conflicts: set[str]
    edited: set[str]

    def keep(self, aspects: Set[str]) -> None:
        """With no conflict."""
        self.kept |= aspects & self.following
        self.following -= aspects
        self.conflicts -= aspects


class Merger:
    """Serves copies that were read together, parents first."""

    def __init__(
        self, journal: Journal, tokens: Tokens, digests: CopyDigests, courses: Courses, tally: Tally
    ) -> None:
        self._journal, self._tokens, self._digests = journal, tokens, digests
        self._courses, self._tally = courses, tally
        self._data, self._riders = DataMerger(journal, digests, tally), Riders(journal)

    def take_new(self, pair: Pair) -> Merged:
        """The image becomes the copy."""
        course = self._courses.decide(pair, True)
        if not pair.image.parent:
            course.wanted = course.theirs
            return Merged(pair.image, set(), sightings_after(course, course.image_seen, False))
        self._hang_like(pair.image, pair.image)
        return self._result(pair.image, course, set(), False)

    def pass_over(self, pair: Pair) -> Merged:
        """A detached copy is only kept track of, for the sake of its children."""
        course = self._courses[pair.copy]
        course.is_tracked = False
        return self._result(pair.copy, course, set(), True)

    def merge(
        self, pair: Pair, overruled: Set[str], stays_apart: bool, rehome: Callable[[Object], None]
    ) -> Merged:
        """`overruled` aspects follow in any case. With `stays_apart` its shape does not."""
        copy, image, shape = pair.copy, pair.image, shape_aspect(pair.copy)
        course = self._courses.decide(pair, "location" in overruled)
        verdict = self._judge(pair, course, overruled)
        if stays_apart:
            verdict.keep({MATERIALS, *filter(is_of_data, verdict.following | verdict.kept)})
        following, kept = verdict.following, verdict.kept
        old_data, materials = copy.data, materials_of(copy)
        refused = self._data.merge(pair, following, kept)
        following -= refused
        self._transfer(following, image, copy)
        if MATERIALS in kept:
            keep_materials(self._journal, copy, materials)
        elif copy.data != old_data:
            transfer(self._journal, [MATERIALS], image, copy)
        takes_shape = shape not in kept | refused
        if course.is_tracked:
            self._place(pair, course, verdict, takes_shape, "parent" in overruled)
        elif "parent" not in kept:
            self._hang_like(copy, image)
        verdict.conflicts -= {stack for stack in STACKS if _in_one_order(copy, image, stack)}
        lacking = self._lacking(copy, following, pair.theirs.digests)
        if lacking and self._take_edits(pair, kept | refused):
            copy, lacking = self._replace(copy, image), set()
        if HOMES in following:
            rehome(copy)
            self._transfer(lacking, image, copy)  # Joining the simulation makes a rigid body.
            lacking = self._lacking(copy, lacking, pair.theirs.digests)
        self._count(pair, copy, verdict, copy.data != old_data)
        is_reshaped = not takes_shape and (course.copy_reshaped or stays_apart)
        return self._result(copy, course, verdict.conflicts | refused | lacking, is_reshaped)

    def _judge(self, pair: Pair, course: Course, overruled: Set[str]) -> _Verdict:
        mine, theirs, base = pair.mine.digests, pair.theirs.digests, pair.entry.base
        differing = {a for a in mine.keys() | theirs.keys() if mine.get(a) != theirs.get(a)}
        edited = differing and differing & self._digests.edited(pair.copy, pair.mine, base)
        changed = {a for a in differing if theirs.get(a) != base.get(a)}
        kept, shape = edited - overruled, shape_aspect(pair.copy)
        if course.is_tracked:
            differing, kept = differing - PLACEMENT.keys(), kept - PLACEMENT.keys()
            if not course.image_reshaped:
                changed.discard(shape)
            has_news = theirs.get(shape) != base.get(shape) or shape in pair.entry.conflicts
            if has_news and not course.copy_reshaped:
                kept, edited = kept - {shape}, edited - {shape}
        elif matrices_close(rows(pair.copy.matrix_basis), rows(pair.image.matrix_basis), 1e-5):
            kept -= CHANNELS  # Both were given one pose, in other numbers.
        if not pair.mine.shares_shape:
            changed.discard(BLOCK)  # Data of its own follows whichever data the source has.
        conflicts = kept & {*changed, *pair.entry.conflicts}
        verdict = _Verdict(differing - kept, kept, conflicts | course.conflicts, edited)
        is_rebased = course.image_rebased and not course.image_reshaped and shape not in overruled
        if is_rebased and needs_shear(course.world(True), pair.copy.parent):
            verdict.keep({shape})  # A stretched copy cannot take the image's new axes.
        return verdict

    def _place(
        self, pair: Pair, course: Course, verdict: _Verdict, takes_shape: bool, is_overruled: bool
    ) -> None:
        copy, image, journal = pair.copy, pair.image, self._journal
        then, own, theirs = unpacked(pair.entry.image_seen), course.copy_seen, course.image_seen
        was = then.parent if then else theirs.parent
        if not len(own.probes) and not (course.image_rebased or is_overruled):
            takes_shape = False  # A marker may have been moved apart from its children.
        world = course.world(takes_shape)
        has_own_parent = own.parent not in (was, theirs.parent) and not is_overruled
        if has_own_parent and (theirs.parent != was or "parent" in pair.entry.conflicts):
            verdict.conflicts.add("parent")
        if copy.parent != image.parent and not has_own_parent:
            transfer(journal, ["parent"], image, copy)
            self._tally.changed.add(copy)
        if copy.parent == image.parent and has_place_of(image, world):
            mine, wanted = pair.mine.digests, pair.theirs.digests
            if aspects := [key for key in PLACEMENT if mine.get(key) != wanted.get(key)]:
                transfer(journal, aspects, image, copy)
                self._tally.changed.add(copy)
        elif place(journal, copy, world, image, course.kept):
            self._tally.changed.add(copy)
        if needs_shear(world, copy.parent) and isinstance(copy.data, Mesh):
            self._data.bake(copy, inv(resting_world(copy)) @ world)
            verdict.following -= {DATA}
        elif needs_shear(world, copy.parent):
            verdict.conflicts.add("scale")
        self._riders.hold(copy, inv(course.world(False)) @ resting_world(copy), self._courses)

    def _hang_like(self, copy: Object, image: Object) -> None:
        """The copy of its parent may have kept another origin than that parent's image has."""
        above = self._courses.above(image)
        if not (above and above.is_tracked and copy.parent == image.parent):
            return
        frame = above.world(True)
        if copy.parent_type == "OBJECT" and not alike(frame, resting_world(copy.parent)):
            hang_from(self._journal, copy, frame @ np.array(parent_inverse(image)))

    def _result(self, copy: Object, course: Course, conflicts: set[str], reshaped: bool) -> Merged:
        now = self._digests.sighting(copy, self._digests.read(copy, ()))
        if not course.is_tracked:
            course.wanted = now.world
        return Merged(copy, conflicts, sightings_after(course, now, reshaped))

    def _count(self, pair: Pair, copy: Object, verdict: _Verdict, has_new_data: bool) -> None:
        """What was derived for it goes if nothing uses it, unless an edit would be lost with it."""
        lost = verdict.edited - verdict.kept
        gone = verdict.following - lost - {DATA}
        if has_new_data and not any(map(is_of_data, lost)):
            gone.add(DATA)
        self._tally.spare.update(*(pair.mine.derived.get(aspect, ()) for aspect in gone))
        if verdict.following:
            self._tally.changed.add(copy)

    def _transfer(self, aspects: Set[str], giver: Object, taker: Object) -> None:
        transfer(
            self._journal, (a for a in aspects if a != HOMES and not is_of_data(a)), giver, taker
        )

    def _lacking(self, obj: Object, aspects: Set[str], wanted: Mapping[str, str]) -> set[str]:
        """An item leaves its stack only when the update ends, so stacks go by their items."""
        aspects = {
            aspect
            for aspect in aspects - {HOMES, BLOCK, "parent", *STACKS}
            if aspect in wanted or aspect.partition("/")[0] not in STACKS
        }
        now = self._digests.read(obj, ()).digests if aspects else {}
        return {aspect for aspect in aspects if now.get(aspect) != wanted.get(aspect)}

    def _take_edits(self, pair: Pair, kept: Set[str]) -> bool:
        """Gives the image all that the copy has kept, so that it can take the copy's place."""
        copy, image = pair.copy, pair.image
        aspects = {aspect for aspect in kept if not is_of_data(aspect)} - {HOMES}
        if copy.type == image.type:
            aspects.add(DATA)
        if self._courses[copy].is_tracked:
            aspects |= PLACEMENT.keys()
        transfer(self._journal, aspects, copy, image)
        return not self._lacking(image, kept, pair.mine.digests)

    def _replace(self, copy: Object, image: Object) -> Object:
        """Python cannot write physics or a type. The image takes the copy's place."""
        journal, name = self._journal, copy.name
        hidden, selected = copy.hide_get(), copy.select_get()
        copy.user_remap(image)
        journal.on_failure(partial(image.user_remap, copy))
        rename(journal, {copy: f".{copy.session_uid}", image: name})
        self._tokens.hand_over(journal, copy, image)
        journal.discard([copy])
        if hidden or selected:  # Neither, outside the view layer.
            image.hide_set(hidden)
            image.select_set(selected)
        return image


def _in_one_order(copy: Object, image: Object, stack: str) -> bool:
    ours, theirs = (getattr(obj, stack).keys() for obj in (copy, image))
    return [name for name in ours if name in theirs] == [name for name in theirs if name in ours]
