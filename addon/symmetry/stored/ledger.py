"""What a source collection remembers of its last update. Blocks are known by their tokens."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import bpy
from bpy.types import Collection

from ....core.errors import SpiritLevelError
from ...access import is_source, symmetry_settings
from ...write.journal import Journal

VERSION = 2
BLENDER = "{}.{}".format(*bpy.app.version)
_STORED_AS = {"entries": "links", "collection_copies": "branches"}
NO_SOURCE = "source"
"""Among an entry's conflicts: the copy is no longer asked for, but is not ours alone."""
NAME, DATA_NAME = "name", "data/name"


class Stamp(NamedTuple):
    """A source object as it was last read."""

    name: str
    place: str
    rest: str


class Requirement(NamedTuple):
    """What copies a source object needs, and what that was judged on."""

    turns: list[int]
    twins: list[str]
    """Other sources that are its images already."""
    center: list[float]
    """Of its bounds, so that a twin finds it without reading the whole level."""
    follows_users: bool = False


class Source(NamedTuple):
    stamp: Stamp
    required: Requirement


class CopyEntry(NamedTuple):
    """A source's copy in one turn."""

    copy: str
    packed_base: str = ""
    """As one text, since every update loads and saves thousands that it never looks at."""
    axes: str | None = None
    """Which of its axes was reversed, if any. None where that is not all that was done."""
    name: str = ""
    """As we gave it."""
    conflicts: tuple[str, ...] = ()
    detached: bool = False
    image_seen: str = ""
    """A packed sighting of the source's image."""
    copy_seen: str = ""
    """One of the copy, if it was not just as that image."""
    hidden: bool | None = None
    """Whether the source's eye was shut."""
    data_names: tuple[str, ...] = ()
    """That of the source's data, and what we called the copy's."""
    joined: str = ""
    """The source that its own was joined into, where the two copies have stayed apart."""

    @property
    def base(self) -> dict[str, str]:
        """For each aspect, the digest of what it should be. A copy that differs was edited."""
        entries = (entry.partition(" ") for entry in self.packed_base.split("\0") if entry)
        return {aspect: digest for digest, _, aspect in entries}

    def with_base(self, base: Mapping[str, str]) -> "CopyEntry":
        return self._replace(packed_base="\0".join(f"{base[key]} {key}" for key in sorted(base)))


class CollectionCopy(NamedTuple):
    """A collection's copy in one turn, and what was last written to it."""

    copy: str
    name: str
    wished_name: str
    parents: list[str]
    settings: dict[str, object]
    hidden: list[bool] | None = None
    """Whether the source was excluded, and whether its eye was shut."""


@dataclass
class Ledger:
    owner: str = ""
    recipe: str = ""
    tree: str = ""
    sources: dict[str, Source] = field(default_factory=dict)
    entries: dict[int, dict[str, CopyEntry]] = field(default_factory=dict)
    collection_copies: dict[int, dict[str, CollectionCopy]] = field(default_factory=dict)
    """These two by turn, and then by source."""
    shared: list[str] = field(default_factory=list)
    """Blocks that copies have had in common with a source. To change one is to edit no copy."""
    blender: str = BLENDER
    """The version in which the digests were taken."""
    version: int = VERSION
    accepted: list[str] = field(default_factory=list)
    """Digests of the pairs that were accepted as the images of others."""
    sharing: list[str] = field(default_factory=list)
    """The sources whose copies still have their data, as release 1.1 left them."""

    @property
    def is_foreign(self) -> bool:
        """Its digests were taken in another way, and cannot be compared with today's."""
        return (self.blender, self.version) != (BLENDER, VERSION)


def read_ledger(collection: Collection) -> Ledger:
    if not is_source(collection):
        return Ledger()
    try:
        stored = json.loads(symmetry_settings(collection).ledger)
        if stored["version"] > VERSION:
            raise SpiritLevelError(
                f'the symmetry of "{collection.name}" was saved by a later Spirit Level; update it'
            )
        return Ledger(
            stored["owner"],
            stored["recipe"],
            stored["tree"],
            {
                k: Source(Stamp(*stamp), Requirement(*required))
                for k, (stamp, required) in stored["sources"].items()
            },
            {
                int(t): {k: CopyEntry(*v) for k, v in own.items()}
                for t, own in stored["links"].items()
            },
            {
                int(t): {k: CollectionCopy(*v) for k, v in own.items()}
                for t, own in stored["branches"].items()
            },
            stored["shared"],
            stored["blender"],
            stored["version"],
            stored.get("accepted", []),
            stored.get("sharing", []),
        )
    except SpiritLevelError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError):
        raise SpiritLevelError(
            f'the record of the symmetry of "{collection.name}" is damaged; use Detach All'
        ) from None


def write_ledger(journal: Journal, collection: Collection, ledger: Ledger) -> bool:
    """False if that is what was there."""
    settings = symmetry_settings(collection)
    stored = {_STORED_AS.get(key, key): value for key, value in vars(ledger).items()}
    text = json.dumps(stored, separators=(",", ":"), check_circular=False).encode()
    is_new = text != settings.ledger
    if is_new:
        journal.set(settings, "ledger", text)
    return is_new
