"""The check of a whole scene, which can be brought up to date one object at a time."""

from collections.abc import Collection, Iterable
from functools import cached_property

import bpy
from bpy.types import Object

from ...core.check.findings import Finding
from ...core.check.layout import box_of, layout_hint
from ...core.check.pairs import Watch, checking_colliders
from ...core.check.report import FileReport
from ...core.check.tracker import Tracker
from ...core.collector import collector_paused
from ...core.progress import Steps, finish
from ...core.scene.collider import Collider
from ...core.solid.boxes import Box
from ..access import current_layer, current_scene
from ..derived.records import claims_to_stand_in
from ..scene.audit import audit_by_object
from ..scene.colliders.marks import Marks, prefab_sources
from ..scene.colliders.models import Model, Models
from ..scene.colliders.options import Options
from ..scene.colliders.patterns import Reading
from ..scene.colliders.reading import Reader
from ..scene.matrices import SceneMatrices

NO_COLLIDERS = "no collider was found; mark some, or check all objects"


class SceneLevel:
    """Of the current scene. Objects are known by `session_uid`, which outlives a rename."""

    def __init__(self, options: Options, scope: set[int] | None = None, read: bool = True) -> None:
        """`scope` stands for the selection, where that has changed since it was first checked."""
        context = bpy.context
        current_layer().update()
        self.options = options
        self.scope = None
        if options.colliders == "SELECTED":
            self.scope = scope or {obj.session_uid for obj in context.selected_objects}
        self._transform_findings: dict[int, list[Finding]] = {}
        self._models = Models()
        self._meshes: dict[int, Model | None] = {}
        self.readings: dict[int, Reading] = {}
        self._troubled: dict[int, Reading] = {}
        if read:
            finish(self._read_all())

    @classmethod
    def read(cls, options: Options, scope: set[int] | None = None) -> "Steps[SceneLevel]":
        """Makes one in steps."""
        level = cls(options, scope, read=False)
        yield from level._read_all()
        return level

    def check(self, watch: Watch | None = None) -> Steps[None]:
        """Does in steps what the first question about its findings would do."""
        with collector_paused():
            colliders, rules = self.colliders(), self.options.rules
            checked = yield from checking_colliders(colliders, rules, watch=watch)
            self.tracker = Tracker(colliders, rules, checked)

    def _read_all(self) -> Steps[None]:
        with collector_paused():
            objects = list(current_scene().objects)
            self._survey(objects)
            self.readings = yield from self._read(objects, SceneMatrices.of_scene(current_scene()))
        self._troubled = {uid: r for uid, r in self.readings.items() if r.problems or r.warnings}

    @cached_property
    @collector_paused()
    def tracker(self) -> Tracker:
        return Tracker(self.colliders(), self.options.rules)

    def colliders(self) -> list[Collider]:
        return [collider for reading in self.readings.values() for collider in reading.colliders]

    def boxes(self) -> list[Box]:
        """The bounds of all colliders in 3D. It checks nothing."""
        return [box_of(collider, self.options.axes) for collider in self.colliders()]

    @cached_property
    def hint(self) -> str:
        """As of the first check: where its plane seems not to suit the level."""
        options, tracker = self.options, self.tracker
        if options.space != "FLAT":
            return ""
        return layout_hint(tracker.colliders, tracker.findings, options.rules, options.plane)

    def update(
        self,
        changed: Iterable[Object],
        removed: Collection[int] = (),
        survey: bool = False,
        only_moved: bool = False,
    ) -> tuple[list[Collider], list[Collider]]:
        """Returns the colliders that are gone, and those that are new or whose findings changed.

        With `survey`, collections have changed, so what marks an object is worked out again.
        With `only_moved`, no mesh has changed, so none is read again.
        """
        changed, tracker = list(changed), self.tracker
        if not only_moved:
            self._meshes.clear()
        if survey:
            self._survey(list(current_scene().objects))
        for uid in removed:
            self._transform_findings.pop(uid, None)
        old, new = [], []
        readings = finish(self._read(changed, SceneMatrices(changed)))
        for uid, reading in (readings | dict.fromkeys(removed, Reading([]))).items():
            before = self.readings.get(uid, Reading([]))
            if reading != before:
                old += before.colliders
                new += reading.colliders
                self.readings[uid] = reading
                self._troubled.pop(uid, None)
                if reading.problems or reading.warnings:
                    self._troubled[uid] = reading
        return old, tracker.replace(old, new) if old or new else []

    def findings(self) -> list[Finding]:
        problems = [finding for reading in self._troubled.values() for finding in reading.problems]
        transforms = [finding for found in self._transform_findings.values() for finding in found]
        return self.tracker.findings + problems + transforms

    def warnings(self) -> list[str]:
        own = {warning for reading in self._troubled.values() for warning in reading.warnings}
        return [self.hint] * bool(self.hint) + sorted(own)

    @property
    def has_no_colliders(self) -> bool:
        return not self.tracker.size and not any(r.problems for r in self._troubled.values())

    def error(self) -> str:
        """Why the absence of findings would not mean a clean level."""
        return NO_COLLIDERS if self.has_no_colliders else self.tracker.incomplete

    def report(self, path: str) -> FileReport:
        return FileReport(
            path,
            self.tracker.colliders,
            self.findings(),
            self.warnings(),
            self.error(),
            axes=self.options.axes[:2],
        )

    def _survey(self, objects: list[Object]) -> None:
        self._marks = Marks(self.options.colliders)
        self._prefabs = {obj.session_uid for obj in prefab_sources(objects, current_layer())}

    def _read(self, objects: list[Object], matrices: SceneMatrices) -> Steps[dict[int, Reading]]:
        by_uid = {obj.session_uid: obj for obj in objects}
        if self.scope is not None:
            by_uid = {uid: obj for uid, obj in by_uid.items() if uid in self.scope}
        for uid in self._transform_findings.keys() & by_uid.keys():
            del self._transform_findings[uid]
        audited = audit_by_object(by_uid.values(), matrices)
        self._transform_findings |= {obj.session_uid: found for obj, found in audited.items()}
        # These count only where they are instanced.
        idle = [u for u, obj in by_uid.items() if u in self._prefabs or claims_to_stand_in(obj)]
        for uid in idle:
            del by_uid[uid]
        reader = Reader(self.options, self._marks, self._models, matrices, self._meshes)
        readings = yield from reader.read(list(by_uid.values()))
        return dict(zip(by_uid, readings, strict=True)) | {uid: Reading([]) for uid in idle}
