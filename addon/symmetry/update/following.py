"""Where each copy belongs, judged by what is seen in the world and not by its channels.

A copy and the image of its source each carry a frame, which moves only as they move on screen.
Three states of it are compared, relative to the parent's: as it was, as the image has it and as the
copy has it. The copy keeps any location, rotation or scale that the user gave it.
"""

from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from bpy.types import Object
from numpy.linalg import inv

from ...scene.relations import instanced_collection
from ..stored.aspects import BLOCK, PLACEMENT, shape_aspect
from ..stored.copy_digests import CopyDigests, Digested
from ..stored.ledger import CopyEntry
from ..stored.resting import SAME, is_keyed, placed, resting_world
from ..stored.shapes import ANCHORS
from ..stored.sightings import Sighting, alike, slack_for, unpacked
from .motion import Motion, is_invertible, motion_between

_PARTS = ("location", "rotation", "scale")
_ANGLE = 5e-5


class Pair(NamedTuple):
    """A copy beside its source's image. A new copy is that image itself."""

    entry: CopyEntry
    source: Object
    copy: Object
    image: Object
    mine: Digested
    theirs: Digested


@dataclass
class Course:
    """The frames of one copy."""

    copy_seen: Sighting
    image_seen: Sighting
    base: np.ndarray
    """As the image had it at the last update."""
    mine: np.ndarray
    theirs: np.ndarray
    is_tracked: bool = False
    """False where only channels can be compared, as for keys or a scale of zero."""
    is_image_now: bool = False
    """Of one that is not tracked: it shows just where the image does."""
    copy_reshaped: bool = False
    image_reshaped: bool = False
    image_rebased: bool = False
    """Its origin or axes have changed, and nothing on screen."""
    is_adrift: bool = False
    """It has a new shape and a new matrix, so the copy goes along, as far from it as it was."""
    wanted: np.ndarray = field(default_factory=lambda: SAME)
    """What the copy's is to be. This and the rest are filled in by `Courses.decide`."""
    kept: set[str] = field(default_factory=set)
    conflicts: set[str] = field(default_factory=set)

    def world(self, with_images_shape: bool) -> np.ndarray:
        """The matrix that puts the one shape or the other where the copy belongs."""
        frame, seen = (
            (self.theirs, self.image_seen) if with_images_shape else (self.mine, self.copy_seen)
        )
        return self.wanted @ inv(frame) @ seen.world


class Courses:
    """Reads all before any copy is changed. Parents come first."""

    def __init__(self, digests: CopyDigests, pairs: Iterable[Pair]) -> None:
        self._pairs = {pair.copy: pair for pair in pairs}
        self._courses: dict[Object, Course] = {}
        images = {pair.copy: pair.image for pair in self._pairs.values()}
        # For each parent among the copies, whether any of its children has moved on screen.
        self._moved_in_copy: dict[Object | None, bool] = {}
        self._moved_in_image: dict[Object | None, bool] = {}
        for copy, pair in reversed(self._pairs.items()):
            theirs = digests.sighting(pair.image, pair.theirs, images)
            is_same = copy == pair.image and not copy.parent
            mine = theirs if is_same else digests.sighting(copy, pair.mine)
            course = self._course(pair, mine, theirs)
            if not course.is_tracked and copy != pair.image:
                course.is_image_now = _look_alike_now(pair, course, images)
            # Under both, as the image may come to take the copy's place.
            self._courses[copy] = self._courses[pair.image] = course

    def __getitem__(self, copy: Object) -> Course:
        return self._courses[copy]

    def __contains__(self, obj: Object) -> bool:
        return obj in self._courses

    def above(self, obj: Object) -> Course | None:
        """That of its parent, if that is a copy and not flat."""
        course = self._courses.get(obj.parent) if obj.parent else None
        return course if course and is_invertible(course.theirs) else None

    def decide(self, pair: Pair, is_overruled: bool) -> Course:
        """With `is_overruled` the copy loses its own place."""
        course, then = self._courses[pair.copy], unpacked(pair.entry.image_seen)
        above = self.above(pair.image)
        if is_overruled or then is None or not course.is_tracked:
            carried = above.wanted @ inv(above.theirs) if above else SAME
            course.wanted = carried @ course.theirs
            return course
        parents = {then.parent, course.image_seen.parent, course.copy_seen.parent}
        if above and len(parents) == 1 and is_invertible(above.base) and is_invertible(above.mine):
            own = (inv(above.base) @ course.base, inv(above.mine) @ course.mine)
            local = _merged(course, *own, inv(above.theirs) @ course.theirs, pair.entry.conflicts)
            course.wanted = above.wanted @ local
        else:
            frames = course.base, course.mine, course.theirs
            course.wanted = _merged(course, *frames, pair.entry.conflicts)
        return course

    def _course(self, pair: Pair, mine: Sighting, theirs: Sighting) -> Course:
        then = unpacked(pair.entry.image_seen)
        course = Course(mine, theirs, (then or theirs).world, mine.world, theirs.world)
        own = unpacked(pair.entry.copy_seen) or then
        if not (then and own and _can_track(pair, (then, own, mine, theirs))):
            return course
        by_image = motion_between(then, theirs, pair.image, _is_applied(pair.source))
        by_copy = copy_motion(pair.copy, pair.mine, pair.entry, own, mine)
        if _only_carries(pair.image) and self._moved_in_image.get(pair.copy) is False:
            by_image = Motion(SAME)
        if _only_carries(pair.copy) and self._moved_in_copy.get(pair.copy) is False:
            by_copy = Motion(SAME)
        for moved, parent, motion in (
            (self._moved_in_image, pair.image.parent, by_image),
            (self._moved_in_copy, pair.copy.parent, by_copy),
        ):
            moved[parent] = moved.get(parent, False) or motion.matrix is not SAME
        course.is_tracked = True
        course.base, course.mine = then.frame, by_copy.matrix @ own.frame
        course.theirs = by_image.matrix @ then.frame
        course.copy_reshaped = is_reshaped(own, mine, by_copy)
        course.image_reshaped = is_reshaped(then, theirs, by_image)
        course.image_rebased = not alike(by_image.matrix @ then.world, theirs.world)
        if not by_copy.is_known:
            course.mine = own.frame
        if not by_image.is_known and course.copy_reshaped:
            course.theirs = course.base
        course.is_adrift = not by_image.is_known
        if (
            len(mine.probes)
            and mine.structure == theirs.structure
            and alike(mine.seen, theirs.seen)
        ):
            course.mine = course.theirs  # Both were changed alike, whatever was done.
            course.copy_reshaped &= not course.image_reshaped
        return course


def copy_motion(
    copy: Object, digested: Digested, entry: CopyEntry, then: Sighting, now: Sighting
) -> Motion:
    """How the user has moved it, or its parent's copy."""
    base, mine = entry.base, digested.digests
    if digested.has_outside_parent and all(mine.get(key) == base.get(key) for key in PLACEMENT):
        return Motion(SAME)  # What it shares with its source has carried it off.
    motion = motion_between(then, now, copy, _is_applied(copy))
    if not digested.shares_shape or not len(now.probes) or not len(then.probes):
        return motion
    # Set Origin on the source alone shifts a mesh that the two share, which is no move of the copy.
    by_matrix = motion_between(then, now._replace(probes=then.probes), copy)
    middle = then.seen[ANCHORS]
    if not motion.is_known:
        return by_matrix
    return min(motion, by_matrix, key=lambda m: np.abs(placed(middle, m.matrix) - middle).max())


def _look_alike_now(pair: Pair, course: Course, images: Mapping[Object, Object]) -> bool:
    """Whether a copy shows just where its image does, with any keyed values as they stand."""
    mine, theirs = course.copy_seen, course.image_seen
    return (
        len(mine.probes) > 0
        and mine.structure == theirs.structure
        and alike(
            placed(mine.probes, resting_world(pair.copy, with_keys=True)),
            placed(theirs.probes, resting_world(pair.image, images, with_keys=True)),
        )
    )


def is_reshaped(then: Sighting, now: Sighting, motion: Motion) -> bool:
    return not then.shape or not (now.shape == then.shape or motion.is_rebased)


def own_edits(copy: Object, digested: Digested, entry: CopyEntry, digests: CopyDigests) -> set[str]:
    """The aspects in which the copy has left its base in a way that shows."""
    edited = digests.edited(copy, digested, entry.base)
    if not digested.shares_shape:
        edited.discard(BLOCK)
    then, now = unpacked(entry.image_seen), digests.sighting(copy, digested)
    own = unpacked(entry.copy_seen) or then
    if not (then and own and is_invertible(own.world)) or is_keyed(copy):
        return edited
    motion = copy_motion(copy, digested, entry, own, now)
    if now.parent == then.parent and alike(motion.matrix @ own.frame, then.frame):
        edited -= PLACEMENT.keys()
    if not is_reshaped(own, now, motion):
        edited.discard(shape_aspect(copy))
    return edited


def is_displaced(copy: Object, digested: Digested, entry: CopyEntry, digests: CopyDigests) -> bool:
    """From where its image was, by itself or with its parent."""
    then = unpacked(entry.image_seen)
    own = unpacked(entry.copy_seen) or then
    if not (then and own and is_invertible(own.world)):
        return False
    motion = copy_motion(copy, digested, entry, own, digests.sighting(copy, digested))
    return not alike(motion.matrix @ own.frame, then.frame)


def sightings_after(course: Course, now: Sighting, is_reshaped: bool) -> dict[str, str]:
    """For the copy's entry. Without edits to tell apart, the image's own frame serves again."""
    image, theirs, wanted = course.image_seen, course.theirs, course.wanted
    if not course.is_tracked:
        theirs, wanted = image.world, now.world
    elif not course.kept:
        theirs, wanted = image.world, wanted @ inv(theirs) @ image.world
    own = now._replace(frame=wanted, shape="" if is_reshaped else now.shape)
    in_step = own.shape == image.shape and alike(own.world, image.world) and alike(wanted, theirs)
    return {
        "image_seen": image._replace(frame=theirs).packed(),
        "copy_seen": "" if in_step else own.packed(),
    }


def _can_track(pair: Pair, sightings: tuple[Sighting, ...]) -> bool:
    if is_keyed(pair.copy) or is_keyed(pair.image):
        return False
    on_bone = any(obj.parent and obj.parent_type != "OBJECT" for obj in (pair.copy, pair.image))
    if on_bone and len({seen.parent for seen in sightings}) > 1:
        return False  # Sightings pass over bones and vertices, so another one cannot be compared.
    return all(is_invertible(seen.world) and is_invertible(seen.frame) for seen in sightings)


def _is_applied(obj: Object) -> bool:
    """Its origin is where Ctrl+A puts it: at that of the world or of its parent inverse."""
    return any(
        alike(place, np.zeros(3))
        for place in (np.array(obj.location[:]), resting_world(obj)[:3, 3])
    )


def _only_carries(obj: Object) -> bool:
    """Ctrl+A moves such an empty and leaves its children, which are all that shows of it."""
    return obj.type == "EMPTY" and not instanced_collection(obj)


def _merged(
    course: Course, base: np.ndarray, mine: np.ndarray, theirs: np.ndarray, clashing: Iterable[str]
) -> np.ndarray:
    was, own, new = _parts(base), _parts(mine), _parts(theirs)
    # A parent's scale magnifies what rounding has left of a child's place.
    reach = np.abs(base[:3, :3]).max() / np.abs(course.base[:3, :3]).max()
    slacks = {
        "location": 4 * slack_for(course.base[:3, 3]) * max(1.0, reach),
        "rotation": _ANGLE,
        "scale": _ANGLE * np.abs(was["scale"]).max(),
    }

    def differing(a: Mapping[str, np.ndarray], b: Mapping[str, np.ndarray]) -> Set[str]:
        return {key for key in _PARTS if np.abs(a[key] - b[key]).max() > slacks[key]}

    if course.is_adrift:
        own["location"] = own["location"] + new["location"] - was["location"]
        was["location"] = new["location"]
    course.kept = set(differing(own, was) & differing(own, new))
    course.conflicts = course.kept & {*differing(new, was), *clashing}
    if not course.kept:
        return theirs
    chosen = new | {key: own[key] for key in course.kept}
    merged = np.eye(4)
    merged[:3, :3], merged[:3, 3] = chosen["rotation"] @ chosen["scale"], chosen["location"]
    return merged


def _parts(matrix: np.ndarray) -> dict[str, np.ndarray]:
    """Shear counts as scale, and a mirror as rotation."""
    rotation, scale = np.linalg.qr(matrix[:3, :3])
    signs = np.sign(np.diag(scale))
    return {
        "location": matrix[:3, 3],
        "rotation": rotation * signs,
        "scale": signs[:, None] * scale,
    }
