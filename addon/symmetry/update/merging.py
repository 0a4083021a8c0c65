"""Bringing a copy up to date beside its source's image, while keeping its own edits."""

from collections.abc import Callable, Mapping, Set
from functools import partial
from typing import NamedTuple

import numpy as np
from bpy.types import Mesh, Object
from numpy.linalg import inv

from ...derived.names import rename
from ...derived.tokens import Tokens
from ...scene.matrices import parent_inverse
from ...write.journal import Journal
from ..stored.aspects import (
    BLOCK,
    DATA,
    HOMES,
    MATERIALS,
    PLACEMENT,
    STACKS,
    is_of_data,
    shape_aspect,
)
from ..stored.copy_digests import CopyDigests
from ..stored.resting import resting_world
from ..stored.sightings import alike, unpacked
from .data_merging import DataMerger
from .following import Course, Courses, Pair, sightings_after
from .placing import Riders, hang_from, has_place_of, needs_shear, place
from .tally import Tally
from .transfer import keep_materials, materials_of, transfer
from .verdicts import Verdict, verdict_on


class Merged(NamedTuple):
    copy: Object
    """The one that it was, unless only the image could hold the change."""
    conflicts: set[str]
    sightings: dict[str, str]
    """For its entry."""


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
        verdict = verdict_on(pair, course, overruled, self._digests)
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
        is_own = course.copy_reshaped and not pair.mine.shares_shape
        takes_shape = shape in following or not (is_own or shape in kept | refused)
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
        was_reshaped = course.copy_reshaped if course.is_tracked else shape in kept
        is_reshaped = not takes_shape and (was_reshaped or stays_apart)
        return self._result(copy, course, verdict.conflicts | refused | lacking, is_reshaped)

    def _place(
        self, pair: Pair, course: Course, verdict: Verdict, takes_shape: bool, is_overruled: bool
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
        if own.parent != theirs.parent and not has_own_parent:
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

    def _count(self, pair: Pair, copy: Object, verdict: Verdict, has_new_data: bool) -> None:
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
