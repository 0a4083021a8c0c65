"""What a source collection's settings ask for."""

from collections.abc import Callable, Mapping, Set
from types import SimpleNamespace
from typing import Any, NamedTuple, cast

from bpy.types import Collection, Object

from ....core.maths.linalg import Matrix
from ....core.maths.symmetry import Symmetry, symmetry_of
from ....core.symmetry.teams import DEFAULT_TEAMS, Pair, Teams
from ...access import current_scene, has_settings, is_source, scene_settings, symmetry_settings
from ...derived.contents import default_of
from ...derived.fingerprints import digest
from ...mirror.request import Goal, Request
from ...scene.planes import unclamped
from ...settings.symmetry import SymmetrySettings
from ...write.journal import Journal
from .sources import is_one_of_a_kind

_VECTORS = ("normal", "axis", "point")
SHAPE_KEYS = ("symmetry", "count", *_VECTORS)
OPTION_KEYS = (*SHAPE_KEYS, "forward", "share_meshes", "keep_modifiers")

Options = Mapping[str, Any]
"""By the names of the settings."""


class Recipe(NamedTuple):
    symmetry: Symmetry
    teams: Teams
    forward: str
    share_meshes: bool
    keep_modifiers: bool
    stamp: str
    """Changes with any of the settings."""

    def request(
        self,
        transforms: Mapping[Object, Matrix],
        apart: Set[Collection],
        counterpart: Callable[[Any], Any] | None = None,
    ) -> Request:
        return Request(
            Goal.BAKE,
            transforms,
            duplicate=True,
            keep_modifiers=self.keep_modifiers,
            forward=self.forward,
            share_meshes=self.share_meshes,
            apart=apart,
            counterpart=counterpart,
            leaves_out=is_one_of_a_kind,
        )


def recipe_of(options: Options, pairs: list[Pair]) -> Recipe:
    symmetry = symmetry_in(options)
    ways = options["forward"], options["share_meshes"], options["keep_modifiers"]
    # Rounded, as one system's sines differ from another's in the last bit.
    numbers = [round(v, 9) + 0.0 for matrix in symmetry.transforms for row in matrix for v in row]
    return Recipe(symmetry, Teams(pairs, symmetry), *ways, digest((numbers, pairs, ways)))


def recipe_for(source: Collection | None, given: Options) -> Recipe:
    settings = symmetry_settings(source) if source and is_source(source) else scene_defaults()
    return recipe_of(options_for(source, given), team_words(settings))


def symmetry_in(options: Options) -> Symmetry:
    vectors = (unclamped(options[key]) for key in _VECTORS)
    return symmetry_of(options["symmetry"], options["count"], *vectors)


def options_in(settings: SymmetrySettings) -> dict[str, Any]:
    options = {key: getattr(settings, key) for key in (*OPTION_KEYS, "tolerance")}
    return options | {key: options[key][:] for key in _VECTORS}


def options_for(source: Collection | None, given: Options) -> Options:
    """What is not given is as the source has it, or else as the scene has."""
    defaults = options_in(scene_defaults())
    own = options_in(symmetry_settings(source)) if source and is_source(source) else defaults
    if given.get("symmetry", own["symmetry"]) != own["symmetry"]:
        own["count"] = 2  # The other kind's count may be none that this kind takes.
    return {**own, **given}


def scene_defaults() -> SymmetrySettings:
    """For reading only. Reading a scene's own would store them, and so change the file."""
    if has_settings(current_scene()) and scene_settings().is_property_set("symmetry"):
        return scene_settings().symmetry
    listed: Any = SymmetrySettings.bl_rna.properties
    keys = (*OPTION_KEYS, "tolerance", "has_own_teams")
    return cast(SymmetrySettings, SimpleNamespace(**{key: default_of(listed[key]) for key in keys}))


def store_options(journal: Journal, settings: SymmetrySettings, options: Options) -> bool:
    """False if they were all there already."""
    before = options_in(settings)
    for key in OPTION_KEYS:
        if before[key] != options[key]:
            journal.set(settings, key, options[key])
    return options_in(settings) != before


def team_words(settings: SymmetrySettings) -> list[Pair]:
    if not settings.has_own_teams:
        return list(DEFAULT_TEAMS)
    return [(pair.first, pair.second) for pair in settings.teams]


def set_team_words(settings: SymmetrySettings, pairs: list[Pair]) -> None:
    settings.teams.clear()
    settings.has_own_teams = True
    for words in pairs:
        pair = settings.teams.add()
        pair.first, pair.second = words
