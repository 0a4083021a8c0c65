"""A source that was duplicated, or appended a second time, with or without its copies."""

from bpy.types import ID, Collection

from ....core.scene.marks import name_stem
from ...derived.records import token_on
from ...derived.tokens import Tokens
from .ledger import CollectionCopy, Ledger
from .sources import tree_of


def ledger_of_duplicate(source: Collection, old: Ledger, tokens: Tokens) -> Ledger:
    """All its blocks bear the original's tokens. Those that are duplicates get their own."""
    renewed = _renew(source, tokens)
    ledger = Ledger(tokens.of(source), shared=old.shared, blender=old.blender, version=old.version)
    for turn, collections in old.collection_copies.items():
        roots = tokens.duplicates(collections[old.owner].copy) if old.owner in collections else []
        if not roots:
            continue  # This part was not duplicated, and is made anew.
        root = min(roots, key=lambda other: _distance(other, source))
        own = renewed | _renew(root, tokens) if isinstance(root, Collection) else {}
        ledger.collection_copies[turn] = {
            own[token]: _adopted(known, own, tokens)
            for token, known in collections.items()
            if token in own and known.copy in own
        }
        ledger.entries[turn] = {
            own.get(token, token): entry._replace(copy=own[entry.copy])
            for token, entry in old.entries.get(turn, {}).items()
            if entry.copy in own
        }
    return ledger


def _renew(root: Collection, tokens: Tokens) -> dict[str, str]:
    """For the former token of each duplicate in the tree, its new one."""
    blocks: list[ID] = [block for c in tree_of(root) for block in (c, *c.objects)]
    former = {block: token_on(block) for block in blocks}
    return {old: new for block, old in former.items() if old and (new := tokens.of(block)) != old}


def _adopted(known: CollectionCopy, own: dict[str, str], tokens: Tokens) -> CollectionCopy:
    image = tokens.find(own[known.copy])
    is_numbered = image and name_stem(image.name) == name_stem(known.name)
    return known._replace(
        copy=own[known.copy],
        name=image.name if image and is_numbered else known.name,
        parents=[own.get(parent, parent) for parent in known.parents],
    )


def _distance(a: ID, b: ID) -> tuple[bool, int]:
    """Blocks that came together mostly got the same number, and were made one after another."""
    numbers = (block.name.removeprefix(name_stem(block.name)) for block in (a, b))
    return len(set(numbers)) > 1, abs(a.session_uid - b.session_uid)
