"""Digests of copies, which tell an edit by the user from a change that came from the source."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from bpy.types import ID, Collection, Material, Mesh, Object

from ...derived.fingerprints import Fingerprints, Keyed, digest
from ...derived.tokens import note_name
from ...scene.relations import instanced_collection
from ...write.journal import Journal
from .aspects import BLOCK, DATA, HOMES, PLACEMENT, digests_of, is_of_data, shape_aspect
from .data_digests import DataDigests
from .resting import resting_world
from .shapes import points_of, probes_of
from .sightings import Sighting
from .source_changes import SHARED_TYPES, SourceChanges


class Digested(NamedTuple):
    digests: dict[str, str]
    derived: dict[str, set[ID]]
    """For each aspect, the blocks behind it that are the copy's, and no source's."""
    reached: dict[str, set[ID]]
    has_outside_parent: bool
    """One that is no copy."""
    shares_shape: bool
    """A source has its data or prefab too."""


class _BeforeBlender53(Fingerprints):
    """Blender 5.3 lists one more property on every block."""

    def values_of(self, struct: Any, keyed: Keyed) -> dict[str, Any]:
        values = super().values_of(struct, keyed)
        return {key: value for key, value in values.items() if key != "deep_hash"}


class _AcrossBlender42(_BeforeBlender53):
    """Digests leave out defaults, and that of one setting of meshes changed after Blender 4.2."""

    def values_of(self, struct: Any, keyed: Keyed) -> dict[str, Any]:
        values, key = super().values_of(struct, keyed), "use_paint_bone_selection"
        if not isinstance(struct, Mesh):
            return values
        if key in values:
            return {other: value for other, value in values.items() if other != key}
        listed = struct.bl_rna.properties.keys()
        places = {name: index for index, name in enumerate(listed)}
        entries = [*values.items(), (key, getattr(struct, key))]
        return dict(sorted(entries, key=lambda entry: places.get(entry[0], len(listed))))


class CopyDigests:
    """What was derived for a copy counts by its content, and all else by which block it is."""

    def __init__(self, journal: Journal, changes: SourceChanges) -> None:
        self._journal, self._changes, self._tokens = journal, changes, changes.tokens
        self._shared = set(changes.ledger.shared)
        self._shared_before = frozenset(self._shared)
        self._former_fingerprints = Fingerprints(self._identify_as_before)
        self._named: dict[ID, str | None] = {}
        self._fingerprints = Fingerprints(self._identify)
        self._data = DataDigests(self._fingerprints)
        self._probes: dict[ID | None, np.ndarray] = {}
        self._prefabs: dict[Collection, str] = {}
        self._lasting = {entry.copy for _, _, entry in changes.entries()}

    @property
    def shared(self) -> list[str]:
        """For the ledger."""
        return sorted(filter(self._tokens.find, self._shared))

    def add_lasting(self, block: Object | Collection) -> str:
        """For a copy or its collection, before anything that points at it is read."""
        self._tokens.adopt(block)
        self._lasting.add(token := self._tokens.written(self._journal, block))
        return token

    def read(self, copy: Object, homes: Iterable[Collection]) -> Digested:
        data = copy.data
        digests, reached = digests_of(copy, self._fingerprints, with_data=False)
        if data:
            own = self._data.of(data)
            digests |= own.digests | {DATA: digest((own.digests[DATA], digests.get(DATA)))}
            reached[DATA] = {data, *own.reached}
            if token := self._identify(data):
                digests[BLOCK] = token
        digests[HOMES] = digest(sorted(self._tokens.written(self._journal, home) for home in homes))
        derived = {
            aspect: {block for block in blocks if block != copy and not self._identify(block)}
            for aspect, blocks in reached.items()
        }
        parent, prefab = copy.parent, instanced_collection(copy)
        is_outside = bool(parent) and self._identify(parent) not in self._lasting
        return Digested(
            digests, derived, reached, is_outside, (data or prefab) in self._changes.reached
        )

    def whole_data(self, obj: Object) -> Iterator[str | None]:
        """The one digest that release 1.1 took of its data, as each version of Blender gave it."""
        for fingerprints in self._whole_fingerprints:
            yield digests_of(obj, fingerprints)[0].get(DATA)

    @cached_property
    def _whole_fingerprints(self) -> list[Fingerprints]:
        earlier = (_BeforeBlender53, _AcrossBlender42)
        return [self._former_fingerprints, *(kind(self._identify_as_before) for kind in earlier)]

    def forget(self, data: ID) -> None:
        """After it was changed in place."""
        self._data.forget(data)

    def sighting(
        self, copy: Object, digested: Digested, stand_ins: Mapping[Object, Object] = {}
    ) -> Sighting:
        """`stand_ins` take the place of some of its ancestors."""
        world, holder = resting_world(copy, stand_ins), copy.data or instanced_collection(copy)
        if holder not in self._probes:
            self._probes[holder] = probes_of(points_of(copy))
        shape = digested.digests.get(shape_aspect(copy), "none")
        parent = (self._identify(copy.parent) or "another") if copy.parent else ""
        if copy.parent and copy.parent_type != "OBJECT":
            parent += digest((copy.parent_type, copy.parent_bone, copy.parent_vertices[:]))
        return Sighting(world, world, self._probes[holder], shape, self._structure(copy), parent)

    def edited(self, copy: Object, mine: Digested, base: Mapping[str, str]) -> set[str]:
        """The aspects in which it has left its base.

        A source may since have taken a block that was derived for it, which then counts otherwise
        with no edit. So what differs is read again, as the last update would have read it.
        """
        digests = mine.digests
        aspects = {key for key in {*digests, *base} if digests.get(key) != base.get(key)}
        of_data = set(filter(is_of_data, aspects))
        doubtful = {key for key in aspects - of_data - {HOMES} if mine.reached.get(key)}
        if doubtful:
            before = digests_of(copy, self._former_fingerprints, with_data=False)[0]
            aspects -= {key for key in doubtful if before.get(key) == base.get(key)}
        # What happens to a source's data is no edit of a copy.
        if (
            copy.data
            and mine.shares_shape
            and (BLOCK not in aspects or of_data == {BLOCK} or self._was_taken(copy.data))
        ):
            aspects -= of_data
        return aspects

    def _was_taken(self, data: ID) -> bool:
        """By a source, from the copy that it was made for."""
        return self._tokens.is_copy(data) and not self._identify_as_before(data)

    def _structure(self, copy: Object) -> str:
        if copy.data:
            return self._data.of(copy.data).structure + self._fingerprints.of_weights(copy)
        prefab = instanced_collection(copy)
        if prefab is None:
            return ""
        if prefab not in self._prefabs:
            parts = map(self._part_structure, prefab.all_objects)
            self._prefabs[prefab] = self._identify(prefab) or digest([*parts])
        return self._prefabs[prefab]

    def _part_structure(self, part: Object) -> str:
        """Of a prefab: all but what the probes tell."""
        digests = self.read(part, ()).digests
        rest = digests.keys() - {*PLACEMENT, shape_aspect(part)}
        return digest((self._structure(part), sorted((key, digests[key]) for key in rest)))

    def _identify_as_before(self, block: ID) -> str | None:
        name = self._identify(block)
        return None if name in self._shared and name not in self._shared_before else name

    def _identify(self, block: ID) -> str | None:
        if block not in self._named:
            self._named[block] = self._name_for(block)
        return self._named[block]

    def _name_for(self, block: ID) -> str | None:
        if block.is_embedded_data or block.id_type == "KEY":
            return block.id_type  # It is read as a part of its owner.
        if isinstance(block, Material):
            return self._tokens.written(self._journal, block)
        if block.id_type in SHARED_TYPES:
            return block.name_full
        token, changes = self._tokens.of(block), self._changes
        if token in self._lasting:
            return token
        if block in changes.reached or block in changes.token_of or token in self._shared:
            self._shared.add(token)
            if not isinstance(block, Object):  # Or a duplicate with its old name would pass for it.
                note_name(self._journal, block)
            return self._tokens.written(self._journal, block)
        return None
