"""The last step of an edit: copies that equal a relative give way to it, and the rest are recorded.

It compares the scene as the edit has left it, so swapping one block for the other shows nowhere.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

import bpy
from bpy.types import ID, Action, Collection, Object

from ...core.progress import Steps
from ..notes import UnfitError
from ..scene.animation import action_users
from ..scene.relations import all_members, is_linked, objects_of, references
from ..write.actions import assign_action
from .comparison import Comparer
from .copies import Copies
from .leftovers import discard_unused
from .records import Record, Role, new_token, write_record


def settle(copies: Copies) -> Steps[None]:
    return _Settlement(copies).run()


class _Settlement:
    def __init__(self, copies: Copies) -> None:
        self._copies, self._journal, self._origins = copies, copies.journal, copies.origins
        self._records = dict(copies.origins.records)
        self._successors: dict[ID, ID] = {}
        """For each block that was replaced, the one that its users have now."""
        self._redundant: set[ID] = set()
        """Ours, and shown to hold nothing that another block does not."""

    def run(self) -> Steps[None]:
        yield from self._merge_all()
        gone = self._discard_spares()
        for block, made in self._copies.fresh.items():
            if block not in gone and (made.role or block in self._parts_of_images):
                self._record(block)
        self._hand_over_names(gone)
        self._keep_collections(gone)

    def _merge_all(self) -> Steps[None]:
        """Parts before the wholes that are made of them."""
        fresh, done = self._copies.fresh, 0
        waiting = [block for block, made in fresh.items() if made.role] + list(self._stale())
        for kind in (Action, ID, Object, Collection):
            self._comparer = Comparer(self._journal, self._related)
            # Giving a modifier another node tree frees the structs of its inputs.
            self._pointers: dict[ID, list[tuple[Any, str]]] | None = None
            for block in waiting:
                if _round_of(block) is kind:
                    self._merge(block)
                    yield (done := done + 1) / len(waiting)
        for copy, made in fresh.items():
            if made.source and _round_of(copy) in (ID, Collection):
                self._successors.setdefault(made.source, copy)

    def _discard_spares(self) -> set[ID]:
        """Returns those that nothing uses, and so will be deleted."""
        fresh = self._copies.fresh
        built = {block for block, made in fresh.items() if not made.source and not block.users}
        spare = self._redundant | built
        stand_ins = set(filter(self._copies.is_stand_in, spare))
        return discard_unused(self._journal, spare, self._origins, stand_ins)

    def _stale(self) -> Iterator[ID]:
        """Earlier copies that this edit may have made equal to their source again."""
        changed = self._copies.changed

        def has_changed(block: ID) -> bool:
            inside = objects_of(block) if isinstance(block, Collection) else [block]
            return any(member in changed for member in inside)

        for block in filter(self._origins.is_unclaimed, self._origins.records):
            if _round_of(block) is not ID and any(map(has_changed, self._origins.relatives(block))):
                yield block

    def _merge(self, block: ID) -> None:
        made = self._copies.fresh.get(block)
        for relative in self._candidates(block):
            pairs = self._comparer.match(block, relative)
            if pairs is None and made and made.redo and not self._is_image(block):
                pairs = self._match_backwards(block, relative)
            if pairs is not None:
                self._repoint(block, relative)
                self._note_redundant(block, relative, pairs)
                return

    def _candidates(self, block: ID) -> Iterable[ID]:
        origins, made = self._origins, self._copies.fresh.get(block)
        if made is None:
            return (o for o in origins.relatives(block) if o != block and origins.heads_family(o))
        source = self._first_source(block)
        if source is None:
            family = origins.family(made.family)
        elif self._is_image(block):
            record = origins.records.get(source)
            images = origins.images(self._copies.image_key(block, record.family)) if record else []
            family = [image for image in images if image not in self._copies.in_originals]
        else:
            family = origins.relatives(source) or [source]
        return (o for o in family if o not in self._redundant and not self._is_taken_over(o))

    def _is_image(self, block: ID) -> bool:
        """Whether this fresh block is a duplicate's own, which no edit of its source may reach."""
        made = self._copies.fresh.get(block)
        return bool(self._copies.for_duplicates and made and made.role is Role.COPY and made.source)

    @cached_property
    def _parts_of_images(self) -> set[ID]:
        """Their records are what lets a part keep its name when the prefab is made anew."""
        prefabs = (b for b in self._copies.fresh if isinstance(b, Collection) and self._is_image(b))
        return {part for prefab in prefabs for part in all_members(prefab)}

    def _is_taken_over(self, block: ID) -> bool:
        """A copy of an object that the user has renamed or kept has a job of its own."""
        origins = self._origins
        return (
            _round_of(block) is Object
            and origins.is_copy(block)
            and not origins.is_unclaimed(block)
        )

    def _match_backwards(self, block: ID, relative: ID) -> dict[ID, ID] | None:
        """Whether the block's source is just what the relative would give, were it derived now."""
        source, redo = self._copies.fresh[block].source, self._copies.fresh[block].redo
        if not (source and redo and self._origins.is_copy(source)) or relative == source:
            return None
        mark = self._journal.mark()
        try:
            image = redo(relative)
        except UnfitError:
            self._journal.roll_back(mark)
            return None
        self._journal.discard([image])
        return self._comparer.match(image, source) and {block: relative}

    def _related(self, a: ID, b: ID) -> bool:
        if a not in self._copies.fresh:
            return b in self._origins.relatives(a)
        return not (self._is_image(a) and b in self._copies.in_originals)

    def _first_source(self, block: ID | None) -> ID | None:
        while block in self._copies.fresh:
            block = self._copies.fresh[block].source
        return block

    def _repoint(self, old: ID, new: Any) -> None:
        if self._pointers is None:
            self._pointers = _pointers_by_target()
        for holder, key in self._pointers.get(old, ()):
            if key == "action":
                assign_action(self._journal, holder, new)
            elif not is_linked(holder.id_data):
                self._journal.set(holder, key, new)

    def _note_redundant(self, block: ID, relative: ID, pairs: dict[ID, ID]) -> None:
        """What a copy came from is redundant too, if it was ours and led back to the source."""
        fresh, origins = self._copies.fresh, self._origins
        source = self._first_source(block)
        if source and source != relative:
            self._successors[source] = relative
        # The members of a prefab may have no record, but are ours if the prefab is.
        members = set()
        if isinstance(source, Collection) and origins.is_unclaimed(source):
            members = all_members(source)
        self._redundant |= pairs.keys() & fresh.keys()
        # Two copies of ours may be alike because both hold an edit of the user's.
        if self._is_image(block) or not origins.heads_family(relative):
            return
        for part, like in pairs.items():
            earlier = self._first_source(part)
            if (
                earlier
                and earlier != like
                and (earlier in members or origins.is_unclaimed(earlier))
            ):
                self._redundant.add(earlier)

    def _record(self, block: ID) -> None:
        made, source = self._copies.fresh[block], self._first_source(block)
        family = self._record_of(source).family if source else made.family or new_token()
        record = Record(new_token(), family, made.role or Role.COPY, block.name)
        if self._is_image(block) or not made.role:
            key = self._copies.image_key(block, family)
            record = record._replace(family=new_token(), image_of=key)
        self._write(block, record)

    def _record_of(self, block: ID) -> Record:
        if block not in self._records:
            self._write(block, Record(new_token(), new_token(), Role.SOURCE, block.name))
        return self._records[block]

    def _write(self, block: ID, record: Record) -> None:
        self._records[block] = record
        write_record(self._journal, block, record)

    def _hand_over_names(self, gone: set[ID]) -> None:
        """Exports name meshes, so data that has taken all of another's users takes its name too."""
        handed = {
            old: new
            for old, new in self._successors.items()
            if _round_of(old) is ID and new not in gone and not (is_linked(old) or is_linked(new))
        }
        used = (
            {obj.data for obj in bpy.data.objects if obj not in gone and obj.users}
            if handed
            else ()
        )
        for old, new in handed.items():
            had_users = new in self._copies.data_in_use
            if old not in used and new in used and not had_users and not old.use_fake_user:
                self._swap_names(old, new)

    def _swap_names(self, old: ID, new: ID) -> None:
        names = old.name, new.name
        self._journal.set(new, "name", f".{new.session_uid}")
        self._journal.set(old, "name", names[1])
        self._journal.set(new, "name", names[0])
        for block in (old, new):
            if record := self._records.get(block):
                self._write(block, record._replace(name=block.name))

    def _keep_collections(self, gone: set[ID]) -> None:
        """A prefab that has lost its last instancer would be dropped on saving."""
        replaced = {*self._successors, *self._successors.values()} - gone
        for block in replaced:
            if not isinstance(block, Collection) or block.library or block in self._copies.fresh:
                continue
            record = self._records.get(block)
            users = block.users - block.use_fake_user - self._users_among(block, gone)
            if not users and not block.use_fake_user:
                self._journal.set(block, "use_fake_user", True)
                self._write(block, self._record_of(block)._replace(kept=True))
            elif users and record and record.kept:
                self._journal.set(block, "use_fake_user", False)
                self._write(block, record._replace(kept=False))

    @staticmethod
    def _users_among(collection: Collection, blocks: set[ID]) -> int:
        instancers = (b for b in blocks if isinstance(b, Object))
        parents = (b for b in blocks if isinstance(b, Collection))
        return sum(obj.instance_collection == collection for obj in instancers) + sum(
            collection in parent.children[:] for parent in parents
        )


def _round_of(block: ID) -> type[ID]:
    """Which round it is merged in. ID stands for object data."""
    return type(block) if isinstance(block, Action | Object | Collection) else ID


def _pointers_by_target() -> dict[ID, list[tuple[Any, str]]]:
    pointers: dict[ID, list[tuple[Any, str]]] = {}
    for obj in bpy.data.objects:
        found = [(holder, key, target) for holder, key, target, _ in references(obj)]
        found += [(user, "action", user.action) for user in action_users(obj)]
        found += [(user, "action", user.action) for user in action_users(obj.data)]
        found += [(m, "node_group", getattr(m, "node_group", None)) for m in obj.modifiers]
        for holder, key, target in (*found, (obj, "data", obj.data)):
            if target:
                pointers.setdefault(target, []).append((holder, key))
    return pointers
