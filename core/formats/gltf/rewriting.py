"""Changing accessors for the users that ask, and for no one else.

New numbers go where the old ones lay. They go to the end of the buffer only if they no longer
fit, or if another accessor reads the same bytes.
"""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from math import isfinite
from typing import Protocol

from ...errors import SpiritLevelError
from .accessors import FLOAT, Columns, Part, Span, encoded, packed, parts_of, read_columns
from .document import Document, Json, extension
from .schema import INSTANCING, damaged
from .sharing import unshare

_MAX_GROWTH = 10**9


class Rewrite(Protocol):
    """Hashable, since users who ask for equal ones go on sharing an accessor."""

    @property
    def kind(self) -> str:
        """The type of accessor that it takes."""
        ...

    def __call__(self, columns: Columns, /) -> Columns: ...


class Rewrites:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._asked: dict[tuple[int, str], Rewrite] = {}

    def ask(self, holder: Json, key: str, rewrite: Rewrite | None) -> None:
        """For the accessor that `holder[key]` names, if there is one."""
        if rewrite and key in holder:
            self._asked[id(holder), key] = rewrite

    def carry_out(self) -> None:
        document = self._document
        users = [(h, key, self._asked.get((id(h), key))) for h, key in _references(document)]
        wishes = unshare(document.all("accessors"), users)
        _check_growth(document, wishes)
        storage = _Storage(document)
        # Copies come last in the list and first here, so it is they that move to new bytes.
        for index in sorted(wishes, reverse=True):
            columns = wishes[index](read_columns(document, index, wishes[index].kind))
            storage.write(index, columns)


def _check_growth(document: Document, accessors: Iterable[int]) -> None:
    """Any number of accessors may read the same bytes, and each then needs a copy."""
    parts = [parts_of(document.all("accessors")[index])[0] for index in accessors]
    size = sum(part.elements * part.width * array(part.code).itemsize for part in parts)
    if size - document.stored_bytes > _MAX_GROWTH:
        limit = f"the limit of {_MAX_GROWTH // 10**9} GB"
        raise SpiritLevelError(f"the edit would add more data than {limit}; select fewer objects")


def _references(document: Document) -> Iterator[tuple[Json, str]]:
    tables = []
    for mesh in document.all("meshes"):
        for primitive in mesh["primitives"]:
            tables += [primitive["attributes"], *primitive.get("targets", ())]
            if "indices" in primitive:
                yield primitive, "indices"
    instancers = filter(None, (extension(node, INSTANCING) for node in document.all("nodes")))
    tables += [instancer["attributes"] for instancer in instancers]
    yield from ((table, key) for table in tables for key in table)
    for skin in document.all("skins"):
        if "inverseBindMatrices" in skin:
            yield skin, "inverseBindMatrices"
    for animation in document.all("animations"):
        yield from ((s, key) for s in animation["samplers"] for key in ("input", "output"))


class _Storage:
    """Knows who reads which bytes."""

    def __init__(self, document: Document) -> None:
        self._document = document
        parts = [part for accessor in document.all("accessors") for part in parts_of(accessor)]
        parts = [part for part in parts if "bufferView" in part.record]
        self._readers = Counter(part.record["bufferView"] for part in parts)
        # By the id of a part's record: the spans that form one unbroken range with its own.
        self._neighbours: dict[int, dict[int, Span]] = {}
        group, reached = {}, (-1, 0)
        for span, key in sorted((part.span(document), id(part.record)) for part in parts):
            if (span.buffer, span.start) >= reached:
                group = {}
            group[key] = span
            self._neighbours[key] = group
            reached = max(reached, (span.buffer, span.end))

    def write(self, index: int, columns: Columns) -> None:
        accessor = self._document.all("accessors")[index]
        own, *sparse = parts_of(accessor)
        stored = encoded(accessor, columns)
        places = sparse[0].read(self._document)[0] if sparse else array("I")
        if sparse:
            values = [array(column.typecode, map(column.__getitem__, places)) for column in stored]
            self._store(sparse[1], values)
        if "bufferView" in accessor or not _is_zero_but_for(places, stored):
            self._store(own, stored)
        accessor["count"] = len(stored[0])
        if stored[0].typecode != own.code:
            accessor["componentType"] = FLOAT
            accessor.pop("normalized", None)
        for key, extreme in (("min", min), ("max", max)):
            if key in accessor:
                accessor[key] = [extreme(column) + 0 for column in stored]
                if not all(map(isfinite, accessor[key])):
                    raise damaged(f"accessor {index} holds NaN or infinity")

    def _store(self, part: Part, columns: list[array]) -> None:
        others = self._neighbours.get(id(part.record), {})
        span = others.pop(id(part.record), None)
        fits = (columns[0].typecode, len(columns[0])) == (part.code, part.elements)
        if span and fits and not any(map(span.overlaps, others.values())):
            part.overwrite(self._document, columns)
            others[id(part.record)] = span
        else:
            self._move(part.record, columns)

    def _move(self, record: Json, columns: list[array]) -> None:
        document, number = self._document, record.get("bufferView")
        old = {} if number is None else document.all("bufferViews")[number]
        data, stride = packed(columns, aligned="byteStride" in old)
        view = document.append_bytes(data)
        view |= {key: old[key] for key in ("target",) if key in old}
        view |= {"byteStride": stride} if "byteStride" in old else {}
        record.pop("byteOffset", None)
        if self._readers[number] == 1:
            old.update(view)  # Its last reader takes it along, so that no view is left unused.
        else:
            self._readers[number] -= 1
            record["bufferView"] = document.add("bufferViews", view)


def _is_zero_but_for(places: array, columns: list[array]) -> bool:
    distinct = set(places)
    return all(
        len(column) - column.count(0) == sum(column[place] != 0 for place in distinct)
        for column in columns
    )
