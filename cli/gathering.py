"""The outcomes of a run, as they come in. Drawings wait on disk, so that memory stays flat."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from ..core.check.baseline import Known
from ..core.check.repeats import without_repeats_across_files
from ..core.reports.records import FileRecord, PassedOver
from ..core.scene.findings import Finding
from .file_check import Outcome

_Span = tuple[int, int]


class Gathering:
    def __init__(self, outcomes: Iterable[Outcome], spool: BinaryIO) -> None:
        self._spool = spool
        self._pictures: dict[int, _Span] = {}
        self._maps: list[_Span] = []
        self.map_heights: list[int] = []
        self.passed_over: list[PassedOver] = []
        self.known: dict[str, list[Known]] = {}
        self.with_fixes: set[Path] = set()
        files: list[FileRecord] = []
        for record, pictures, maps, known, offers_fixes in outcomes:
            if isinstance(record, PassedOver):
                self.passed_over.append(record)
                continue
            files.append(record)
            self.known[record.path] = [*known]
            if offers_fixes:
                self.with_fixes.add(Path(record.path))
            self._pictures.update(
                zip(map(id, record.findings), map(self._put, pictures), strict=False)
            )
            self._maps += [self._put(drawn) for drawn, _ in maps]
            self.map_heights += [height for _, height in maps]
        self.files = without_repeats_across_files(files)

    def picture(self, finding: Finding) -> str:
        return self._take(self._pictures[id(finding)])

    def maps(self) -> Iterator[str]:
        return map(self._take, self._maps)

    def _put(self, text: str) -> _Span:
        return self._spool.tell(), self._spool.write(text.encode())

    def _take(self, span: _Span) -> str:
        self._spool.seek(span[0])
        return self._spool.read(span[1]).decode()
