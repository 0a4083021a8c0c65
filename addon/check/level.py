"""The check of a whole scene, which can be brought up to date one object at a time."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain

import bpy
from bpy.types import Mesh, Object

from ...core.check.pairs import Watch, checking_colliders
from ...core.check.report import FileReport
from ...core.check.tracker import Tracker
from ...core.collector import collector_paused
from ...core.progress import Steps, finish, portion
from ...core.scene.collider import PART_SEPARATOR, Collider
from ...core.scene.findings import Finding
from ...core.scene.layout import (
    Layout,
    box_of,
    choose_layout,
    given_layout,
    guess_layout,
    layout_hint,
)
from ...core.solid.boxes import Box
from ..access import current_layer, current_scene
from ..derived.records import claims_to_stand_in
from ..scene.accepted import without_accepted
from ..scene.audit import audit_by_object
from ..scene.colliders.layout import BoxMaker, spawn_points
from ..scene.colliders.marks import Marks, prefab_sources
from ..scene.colliders.models import Model, Models
from ..scene.colliders.options import Options
from ..scene.colliders.patterns import ColliderMaker, Reading
from ..scene.colliders.reading import Reader
from ..scene.helpers import Helpers
from ..scene.looks import Looks
from ..scene.matrices import SceneMatrices
from ..scene.pieces import Pieces
from ..scene.tree import TreeReader
from ..units import metre

NO_COLLIDERS = "no collider was found; mark some, or check all objects"


class SceneLevel:
    """Of the current scene. Objects are known by `session_uid`, which outlives a rename."""

    def __init__(self, options: Options, scope: set[int] | None = None, read: bool = True) -> None:
        """`scope` stands for the selection, where that has changed since it was first checked."""
        context = bpy.context
        current_layer().update()
        self.asked = self.options = options
        """`options` has the space and the plane that were chosen, where `asked` has AUTO."""
        self.is_guessed = False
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
            self._matrices = matrices = SceneMatrices.of_scene(current_scene())
            steps = self._read_in_its_layout(objects, matrices, self._pieces(matrices))
            self.readings = yield from steps
        self._troubled = {uid: r for uid, r in self.readings.items() if r.problems or r.warnings}

    def _read_in_its_layout(
        self, objects: list[Object], matrices: SceneMatrices, pieces: Pieces
    ) -> Steps[dict[int, Reading]]:
        space, plane = self.asked.space, self.asked.plane
        if given := given_layout(space, plane):
            self._adopt(given)
            return (yield from self._read(objects, matrices, pieces))
        self.is_guessed = True
        boxes, is_all = yield from portion(self._sample(objects, matrices, pieces), 0, 0.1)
        spawns = spawn_points(objects, matrices)
        self._adopt(choose_layout(boxes, space, plane, spawns, metre()))
        readings = yield from portion(self._read(objects, matrices, pieces), 0.1, 1)
        if is_all or space == "FLAT" or self.options.space == "SOLID":
            return readings
        # One crate on a floor of many tiles gives it depth, and a sample may miss that.
        depths = {c.span: c for reading in readings.values() for c in reading.colliders}
        others = [box_of(collider, self.options.axes) for collider in depths.values()]
        if guess_layout(boxes + others, spawns, metre()).space == "FLAT":
            return readings
        self._adopt(Layout("SOLID", "XY"))
        return (yield from self._read(objects, matrices, pieces))

    def _sample(
        self, objects: list[Object], matrices: SceneMatrices, pieces: Pieces
    ) -> Steps[tuple[list[Box], bool]]:
        """Of the colliders or, with none, of all meshes. And whether that is all of them."""
        maker, is_all = BoxMaker(), True
        for marks in (self._marks, Marks("ALL")):
            reader = Reader(maker, marks, self._models, matrices, pieces)
            is_all = yield from maker.sample(objects, self._counted, reader.read)
            if maker.boxes:
                break
        return maker.boxes, is_all

    def _adopt(self, layout: Layout) -> None:
        self.options = self.asked._replace(space=layout.space, plane=layout.plane)

    @property
    def layout(self) -> Layout:
        return Layout(self.options.space, self.options.plane)

    @cached_property
    def helpers(self) -> Helpers:
        objects = list(current_scene().objects)
        return Helpers(objects, self._marks, set(filter(claims_to_stand_in, objects)))

    def dropped_colliders(self) -> list[str]:
        """The names of the helpers that are marked, but for the sources of instances."""
        dropped = self.helpers.kit | self.helpers.cutters
        dropped -= prefab_sources(list(current_scene().objects), current_layer())
        return [obj.name for obj in dropped if self._marks.shape_of(obj)]

    def without_helpers(self) -> list[Collider]:
        """Its colliders, less those that an export would leave out now."""
        objects = list(current_scene().objects)
        helpers = Helpers(objects, Marks(self.options.colliders), set())
        dropped = {obj.name for obj in helpers.in_scene}
        cutters = {obj.name for obj in helpers.cutters}
        return [
            collider
            for collider in self.tracker.colliders
            if collider.name not in dropped
            and collider.part.rpartition(PART_SEPARATOR)[2] not in cutters
        ]

    def tree_reader(
        self, colliders: Sequence[Collider], images: Mapping[Object, str]
    ) -> TreeReader:
        """For a scene that has not changed since it was read."""
        looks = Looks(self._models, self._meshes)
        return TreeReader(colliders, self._marks, self.helpers, self._matrices, looks, images)

    @cached_property
    @collector_paused()
    def tracker(self) -> Tracker:
        return Tracker(self.colliders(), self.options.rules)

    def colliders(self) -> list[Collider]:
        return [collider for reading in self.readings.values() for collider in reading.colliders]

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
        matrices = SceneMatrices(changed)
        self._marks.forget_ancestors()
        readings = finish(self._read(changed, matrices, self._pieces(matrices)))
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
        accepted = self.options.rules.accepted_findings
        return without_accepted(self.tracker.findings + self.problems(), accepted)

    def problems(self) -> list[Finding]:
        """The findings that are about no pair."""
        problems = [finding for reading in self._troubled.values() for finding in reading.problems]
        return [*problems, *chain.from_iterable(self._transform_findings.values())]

    def warnings(self) -> list[str]:
        own = {warning for reading in self._troubled.values() for warning in reading.warnings}
        return [self.hint, *sorted(own)] if self.hint else sorted(own)

    @cached_property
    def hint(self) -> str:
        """As of the first check: where the plane that was chosen seems not to suit the level."""
        options = self.options
        if self.is_guessed or options.space != "FLAT":
            return ""

        def overlaps() -> list[Finding]:
            return [finding for finding in self.tracker.findings if finding.code == "overlap"]

        return layout_hint(self.colliders(), overlaps, options.rules, options.plane)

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
        if self.options.drops_helpers:
            vars(self).pop("helpers", None)
            self._marks.cutters, idle = self.helpers.cutters, self.helpers.in_scene
        else:
            idle = prefab_sources(objects, current_layer())
        self._idle = {obj.session_uid for obj in idle}

    def _pieces(self, matrices: SceneMatrices) -> Pieces:
        return Pieces(matrices, self._stored_model, lambda _, mesh: self._models.of_mesh(mesh))

    def _stored_model(self, _obj: Object, mesh: Mesh) -> Model | None:
        if mesh.session_uid not in self._meshes:
            self._meshes[mesh.session_uid] = self._models.of_mesh(mesh)
        return self._meshes[mesh.session_uid]

    def _in_scope(self, objects: Sequence[Object]) -> dict[int, Object]:
        by_uid = {obj.session_uid: obj for obj in objects}
        if self.scope is None:
            return by_uid
        return {uid: obj for uid, obj in by_uid.items() if uid in self.scope}

    def _idle_among(self, by_uid: dict[int, Object]) -> list[int]:
        """These count only where they are instanced, if at all."""
        return [uid for uid, obj in by_uid.items() if uid in self._idle or claims_to_stand_in(obj)]

    def _counted(self, objects: Sequence[Object]) -> list[Object]:
        by_uid = self._in_scope(objects)
        for uid in self._idle_among(by_uid):
            del by_uid[uid]
        return list(by_uid.values())

    def _read(
        self, objects: list[Object], matrices: SceneMatrices, pieces: Pieces
    ) -> Steps[dict[int, Reading]]:
        by_uid = self._in_scope(objects)
        for uid in self._transform_findings.keys() & by_uid.keys():
            del self._transform_findings[uid]
        if not self.options.as_game:  # Check Level has the nodes for that.
            audited = audit_by_object(by_uid.values(), matrices)
            self._transform_findings |= {obj.session_uid: found for obj, found in audited.items()}
        idle = self._idle_among(by_uid)
        for uid in idle:
            del by_uid[uid]
        maker = ColliderMaker(self.options, self._marks, self._models)
        reader = Reader(maker, self._marks, self._models, matrices, pieces)
        readings = yield from reader.read(list(by_uid.values()))
        return dict(zip(by_uid, readings, strict=True)) | {uid: Reading([]) for uid in idle}
