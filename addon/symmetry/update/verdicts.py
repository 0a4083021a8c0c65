"""Which aspects of a copy follow its source, which it keeps, and which are in conflict.

Three states are compared: the copy, the image, and the base, which is what the last image was.
Where only the image has left the base, the copy follows it. Place and shape are compared as they
are seen, which `following.py` does.

An aspect that both have changed is a conflict. So is paint or an unwrap on a copy whose source has
gained or lost faces, and the move of an animated copy whose source has a new origin.
"""

from collections.abc import Set
from dataclasses import dataclass

from ....core.maths.linalg import matrices_close
from ...scene.matrices import rows
from ..stored.aspects import BLOCK, CHANNELS, PLACEMENT, shape_aspect
from ..stored.copy_digests import CopyDigests
from .following import Course, Pair
from .placing import needs_shear


@dataclass
class Verdict:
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

    def follow(self, aspects: Set[str]) -> None:
        self.following |= aspects & self.kept
        self.kept -= aspects
        self.conflicts -= aspects
        self.edited -= aspects


def verdict_on(pair: Pair, course: Course, overruled: Set[str], digests: CopyDigests) -> Verdict:
    """`overruled` aspects follow in any case."""
    mine, theirs, base = pair.mine.digests, pair.theirs.digests, pair.entry.base
    differing = {key for key in {*mine, *theirs} if mine.get(key) != theirs.get(key)}
    if course.is_tracked:
        differing -= PLACEMENT.keys()
    edited = differing & digests.edited(pair.copy, pair.mine, base) if differing else set()
    changed = {key for key in differing if theirs.get(key) != base.get(key)}
    if not pair.mine.shares_shape:
        changed.discard(BLOCK)  # Data of its own follows whichever data the source has.
    kept = edited - overruled
    verdict = Verdict(differing - kept, kept, kept & {*changed, *pair.entry.conflicts}, edited)
    if not course.is_tracked:
        _judge_by_channels(verdict, pair, course)
    elif shape_aspect(pair.copy) not in overruled:
        _judge_shape_as_seen(verdict, pair, course)
    verdict.conflicts |= course.conflicts
    return verdict


def _judge_shape_as_seen(verdict: Verdict, pair: Pair, course: Course) -> None:
    shape = shape_aspect(pair.copy)
    was_in_conflict = shape in pair.entry.conflicts
    has_news = was_in_conflict or pair.theirs.digests.get(shape) != pair.entry.base.get(shape)
    if has_news and not course.copy_reshaped:
        verdict.follow({shape})
    elif not (course.image_reshaped or was_in_conflict):
        verdict.conflicts.discard(shape)
    only_rebased = course.image_rebased and not (course.image_reshaped or was_in_conflict)
    if only_rebased and needs_shear(course.world(True), pair.copy.parent):
        verdict.keep({shape})  # A stretched copy cannot take the image's new axes.


def _judge_by_channels(verdict: Verdict, pair: Pair, course: Course) -> None:
    """Where shape and channels have changed at once, as by Set Origin, neither follows alone."""
    shape = shape_aspect(pair.copy)
    together = {shape, *PLACEMENT}
    if course.is_image_now:
        verdict.follow(together)
    elif matrices_close(rows(pair.copy.matrix_basis), rows(pair.image.matrix_basis), 1e-5):
        verdict.follow(CHANNELS)  # Both were given one pose, in other numbers.
    if shape not in verdict.following | verdict.conflicts or not pair.entry.image_seen:
        return
    if verdict.conflicts & together:
        held = together & verdict.following
        verdict.keep(held)
        verdict.conflicts |= held
    elif "animation_data" not in verdict.kept:
        verdict.following |= CHANNELS - verdict.kept  # Digests do not tell of keyed values.
