"""Opening a symmetric level that another version of Blender or of Spirit Level saved.

Digests cover the properties that Blender lists, so each version has its own. Until they are taken
again, a change in the source cannot be told from an edit of the copy. No copy is changed here.
"""

from collections.abc import Mapping
from contextlib import suppress

from bpy.app import handlers
from bpy.types import Collection, Object

from ....core.errors import SpiritLevelError
from ....core.progress import finish
from ....core.scene.marks import marked_mesh_shape
from ...access import current_mode, current_scene, symmetry_settings
from ...derived.records import Origins
from ...mirror.node_modifiers import is_ours
from ...write.journal import Journal, transaction
from ..stored.aspects import BLOCK, DATA, PLACEMENT, is_of_data, shape_aspect
from ..stored.copy_digests import CopyDigests
from ..stored.ledger import BLENDER, VERSION, CopyEntry, read_ledger, write_ledger
from ..stored.recipe import options_in, recipe_of, team_words
from ..stored.source_changes import SourceChanges
from ..stored.sources import sources_in
from .expected_copies import expected_copies
from .following import Pair
from .homes import CopyHomes
from .required_copies import RequiredCopies
from .retiring import discard_made


@handlers.persistent
def after_load(*_: object) -> None:
    if current_mode() != "OBJECT":
        return
    for source in sources_in(current_scene().collection):
        # The panel and the next update tell of any trouble.
        with suppress(SpiritLevelError):
            if read_ledger(source).is_foreign:
                with transaction() as journal:
                    migrate_digests(journal, SourceChanges(source))


def migrate_digests(journal: Journal, changes: SourceChanges) -> None:
    """A source whose copies lack some change stays out of date."""
    ledger, recipe, settings = changes.ledger, changes.recipe, symmetry_settings(changes.source)
    # Release 1.1 shared symmetric meshes unless told not to.
    sharing = recipe_of(options_in(settings) | {"share_meshes": True}, team_words(settings))
    if ledger.version == 1 and ledger.recipe == sharing.stamp:
        changes.recipe, ledger.recipe = sharing, recipe.stamp
    required = RequiredCopies(changes)
    finish(required.judge())
    behind = {
        token
        for token, now in required.by_source.items()
        if token not in ledger.sources or ledger.sources[token].required.turns != now.turns
    }
    digests = CopyDigests(journal, changes)
    for turn in ledger.entries.keys() & changes.recipe.symmetry.turns:
        unshares = changes.recipe != recipe and recipe.symmetry.mirrors(turn)
        behind |= _migrate_part(journal, changes, digests, turn, unshares)
    for token in ledger.sources.keys() & changes.members.keys():
        was = ledger.sources[token]
        rest = "" if token in behind else changes.stamps[token].rest
        place = was.stamp.place if token in behind else changes.stamps[token].place
        ledger.sources[token] = was._replace(stamp=was.stamp._replace(place=place, rest=rest))
    ledger.shared, ledger.blender, ledger.version = digests.shared, BLENDER, VERSION
    write_ledger(journal, changes.source, ledger)


def _migrate_part(
    journal: Journal, changes: SourceChanges, digests: CopyDigests, turn: int, unshares: bool
) -> set[str]:
    """Returns the sources whose copies lack some change."""
    ledger, entries = changes.ledger, changes.ledger.entries[turn]
    copies = {t: copy for t, copy in changes.copies[turn].items() if t in changes.members}
    collections = {source: _collection_copy(changes, source, turn) for source in changes.tree}
    sources = [changes.members[token] for token in copies]
    result = finish(expected_copies(journal, changes, turn, sources, collections))
    images = {copies[changes.token_of[source]]: image for source, image in result.images.items()}
    homes, behind = CopyHomes(journal, changes, collections), set()
    for token, copy in copies.items():
        source, image = changes.members[token], images.get(copy)
        if image is None:
            behind.add(token)
            continue
        mine = digests.read(copy, homes.of_copy(token, copy))
        pair = Pair(
            entries[token], source, copy, image, mine, digests.read(image, homes.wanted(source))
        )
        base, theirs = _base_of(pair, digests, ledger.version), pair.theirs.digests
        lacking = {key for key in {*base, *theirs} if base.get(key) != theirs.get(key)} - {BLOCK}
        entry = pair.entry.with_base(base)
        if not entry.copy_seen and lacking.isdisjoint({*PLACEMENT, shape_aspect(copy)}):
            entry = entry._replace(image_seen=digests.sighting(image, pair.theirs, images).packed())
        entries[token] = _with_data_names(entry, source, copy) if BLOCK not in base else entry
        is_misnamed = entries[token].data_names[:1] == ("",)
        if (lacking or is_misnamed) and not entry.detached:
            behind.add(token)
        if BLOCK in base and (unshares or BLOCK not in theirs) and not entry.detached:
            ledger.sharing.append(token)
    discard_made(journal, result.made, Origins())
    return behind


def _base_of(pair: Pair, digests: CopyDigests, version: int) -> dict[str, str]:
    mine, theirs, base = pair.mine.digests, pair.theirs.digests, pair.entry.base
    if version == 1 and (whole := base.pop(DATA, None)):
        if whole in digests.whole_data(pair.copy):
            base |= _of_data(mine)
        elif any(whole in digests.whole_data(obj) for obj in (pair.image, pair.source)):
            base |= _of_data(theirs)
    added = (f"modifiers/{modifier.name}" for modifier in pair.copy.modifiers if is_ours(modifier))
    base |= {key: mine[key] for key in added if key in base}
    disputed = {key for key in {*mine, *theirs} if mine.get(key) != theirs.get(key)}
    agreed = {key: value for key, value in theirs.items() if key not in disputed}
    return agreed | {key: value for key, value in base.items() if key in disputed}


def _of_data(digests: Mapping[str, str]) -> dict[str, str]:
    return {key: value for key, value in digests.items() if is_of_data(key)}


def _with_data_names(entry: CopyEntry, source: Object, copy: Object) -> CopyEntry:
    """The name stays, unless it lacks a mark that the source's has."""
    if entry.data_names or not (source.data and copy.data):
        return entry
    names = source.data.name, copy.data.name
    is_marked_alike = marked_mesh_shape(names[0]) == marked_mesh_shape(names[1])
    return entry._replace(data_names=names if is_marked_alike else ("", names[1]))


def _collection_copy(changes: SourceChanges, source: Collection, turn: int) -> Collection:
    """One that has none yet stands for it."""
    known = changes.ledger.collection_copies.get(turn, {}).get(changes.tokens.of(source))
    found = known and changes.tokens.find(known.copy)
    return found if isinstance(found, Collection) else source
