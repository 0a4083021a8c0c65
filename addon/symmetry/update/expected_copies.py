"""Images of source objects, tied to the copies that are there and dressed for their team."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import bpy
from bpy.types import ID, Collection, Object

from ....core.progress import Steps
from ....core.symmetry.teams import Teams
from ...mirror.edit import edit_in_steps
from ...mirror.reflect import loose_ties
from ...mirror.request import Result
from ...scene.relations import references
from ...write.journal import Journal
from ..stored.counterparts import Counterparts
from ..stored.source_changes import SourceChanges
from .transfer import set_material


def expected_copies(
    journal: Journal,
    changes: SourceChanges,
    turn: int,
    sources: list[Object],
    collections: Mapping[Collection, Collection],
) -> Steps[Result]:
    """They lie in no scene. Each is to become a copy, or to show one what it should be."""
    recipe, copies = changes.recipe, changes.copies[turn]
    transforms = dict.fromkeys(sources, recipe.symmetry.transforms[turn])
    result = yield from edit_in_steps(
        journal,
        recipe.request(transforms, set(changes.tree), partial(changes.counterparts.of, turn=turn)),
    )
    result.notes += loose_ties(result.images)
    lasting = {s: copies.get(changes.token_of[s], image) for s, image in result.images.items()}
    passing: dict[ID, ID] = {
        result.images[s]: c for s, c in lasting.items() if c != result.images[s]
    }
    passing |= {annex: collections[home] for home, annex in result.annexes.items()}
    _repoint(journal, result, passing)
    for image in result.images.values():
        _dress(journal, image, changes.counterparts, turn, lasting)
    journal.discard(result.annexes.values())
    return result


def _repoint(journal: Journal, result: Result, passing: Mapping[ID, ID]) -> None:
    """Whatever is new stops pointing at blocks that will not outlast the update."""
    if not passing:
        return
    for obj in (block for block in result.made if isinstance(block, Object)):
        for holder, key, target, _ in references(obj):
            if target in passing:
                journal.set(holder, key, passing[target])
    objects = [block for block in passing if isinstance(block, Object)]
    annexes = set(result.annexes.values())
    if not objects:
        return
    for block, users in bpy.data.user_map(subset=objects).items():
        if users - annexes - {block}:  # Slow, so only for what `references` does not know.
            block.user_remap(passing[block])


def dress(
    journal: Journal, image: Object, teams: Teams, turn: int, copies: Mapping[Object, Object]
) -> None:
    """Gives it the materials and properties of that part's team."""
    _dress(journal, image, Counterparts(teams), turn, copies)


def _dress(
    journal: Journal,
    image: Object,
    others: Counterparts,
    turn: int,
    copies: Mapping[Object, Object],
) -> None:
    for index, slot in enumerate(image.material_slots):
        if slot.material and (material := others.of(slot.material, turn)) != slot.material:
            set_material(journal, image, index, "OBJECT", material)
    own = [key for key, _ in image.items() if key not in image.bl_rna.properties]
    _swap_properties(image, own, partial(others.of_text, turn=turn), copies)


def _swap_properties(
    holder: Any, keys: list[str], swap: Callable[[str], str], copies: Mapping[Object, Object]
) -> None:
    for key in keys:
        value = holder[key]
        if isinstance(value, str) and swap(value) != value:
            holder[key] = swap(value)
        elif isinstance(value, Object) and value in copies:
            holder[key] = copies[value]
        elif isinstance(value, list) and value and all(isinstance(item, str) for item in value):
            holder[key] = [swap(item) for item in value]
        elif hasattr(value, "to_dict"):
            _swap_properties(value, list(holder[key].keys()), swap, copies)
