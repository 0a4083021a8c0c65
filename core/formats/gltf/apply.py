"""Carrying out a plan: nodes, keys, instances, skins and meshes."""

from array import array
from collections.abc import Iterator, Mapping

from ...edit.notes import Note
from ...edit.plan import Step
from ...maths.axes import has_shear, similarity_of
from ...maths.linalg import FLIP_X, IDENTITY, Matrix, chain, determinant
from .accessors import add_accessor
from .copies import holders_of
from .document import Json, extension
from .hierarchy import Hierarchy, channels_of
from .maps import Affine, Rebinding, column_major
from .meshes import bake_meshes
from .physics import copy_lent_meshes, mirror_joints, mirror_physics
from .placement import part_maps, place, set_matrix, split_stretch
from .rewriting import Rewrites
from .schema import INSTANCING
from .sharing import unshare

KeyMaps = dict[int | None, Mapping[str, Affine]]


def apply_steps(tree: Hierarchy, steps: Mapping[int, Step], bakes: bool = True) -> list[Note]:
    """Unless it `bakes`, shapes stay as they are and so go with their nodes' new axes."""
    rewrites, key_maps = Rewrites(tree.document), {}
    borrowed = list(copy_lent_meshes(tree, steps)) if bakes else []
    notes = list(_place_nodes(tree, steps, key_maps))
    _move_keys(tree, key_maps, rewrites)
    if bakes:
        baked = {i: s.handed_down for i, s in steps.items() if s.handed_down != IDENTITY}
        of_skins = _rebind_skins(tree, baked, rewrites)
        of_meshes = {i: of_skins[i] if i in of_skins else baked.get(i) for i in tree.order}
        _flip_instances(tree, of_meshes, rewrites)
        users = [(tree.nodes[i], of_meshes[i]) for i in tree.order if "mesh" in tree.nodes[i]]
        users += [(node, flip) for node, flip in borrowed if "mesh" in node]
        users += mirror_physics(tree, baked)
        notes += mirror_joints(tree, baked)
        bake_meshes(tree.document, users, rewrites)
    rewrites.carry_out()
    return notes


def _place_nodes(tree: Hierarchy, steps: Mapping[int, Step], key_maps: KeyMaps) -> Iterator[Note]:
    holders = holders_of(tree.document)
    for index, step in steps.items():
        if not step.moves:
            continue
        carried = step.carried
        if _needs_carrier(tree, index, step):
            stretch, carried = split_stretch(carried)
            carrier: Json = {"name": f"{tree.labels[index]} carrier", "children": [index]}
            set_matrix(carrier, stretch)
            number = tree.document.add("nodes", carrier)
            for members in holders.get(index, ()):
                members[members.index(index)] = number
            text = "got a carrier as its parent, to hold a stretch that it cannot hold itself"
            yield Note(tree.labels[index], text, False)
        key_maps[index] = place(tree.nodes[index], carried, step.change)


def _needs_carrier(tree: Hierarchy, index: int, step: Step) -> bool:
    if similarity_of(step.carried):
        return False
    local = chain(step.carried, tree.locals[index], step.change)
    return tree.turns_or_scales(index) or has_shear(local)


def _move_keys(tree: Hierarchy, key_maps: KeyMaps, rewrites: Rewrites) -> None:
    users: dict[int, list[tuple[Json, str, Affine | None]]] = {}
    for animation, record, node, path in channels_of(tree.document):
        affine = key_maps.get(node, {}).get(path)
        wish = None if affine is None or affine.is_identity else affine
        users.setdefault(id(animation), []).append((record, "sampler", wish))
    for animation in tree.document.all("animations"):
        for index, affine in unshare(animation["samplers"], users.get(id(animation), ())).items():
            sampler = animation["samplers"][index]
            spline = sampler.get("interpolation") == "CUBICSPLINE"
            rewrites.ask(sampler, "output", affine.for_splines() if spline else affine)


def _rebind_skins(
    tree: Hierarchy, baked: Mapping[int, Matrix], rewrites: Rewrites
) -> dict[int, Matrix | None]:
    """Returns what each skinned node's mesh needs. It flips with the top joint of its skin."""
    rank = {index: position for position, index in enumerate(tree.order)}
    flips = []
    for skin in tree.document.all("skins"):
        joints = tuple(baked.get(joint, IDENTITY) for joint in skin["joints"])
        top = min(skin["joints"], key=rank.__getitem__, default=-1)
        flip = FLIP_X if determinant(baked.get(top, IDENTITY)) < 0 else IDENTITY
        flips.append(None if flip is IDENTITY else flip)
        if "inverseBindMatrices" not in skin and any(joint != flip for joint in joints):
            columns = [array("f", [value]) * len(joints) for value in column_major(IDENTITY)]
            skin["inverseBindMatrices"] = add_accessor(tree.document, "MAT4", columns)
        if any(joint != IDENTITY for joint in joints):
            rewrites.ask(skin, "inverseBindMatrices", Rebinding(joints, flip))
    return {i: flips[tree.nodes[i]["skin"]] for i in tree.order if tree.joints_of(i)}


def _flip_instances(
    tree: Hierarchy, of_meshes: Mapping[int, Matrix | None], rewrites: Rewrites
) -> None:
    """An instance lies between two flips: that of its node's axes, and that of its mesh."""
    maps = part_maps(FLIP_X, FLIP_X) or {}
    for index, matrix in of_meshes.items():
        if matrix and (instancer := extension(tree.nodes[index], INSTANCING)):
            for part in ("translation", "rotation"):
                rewrites.ask(instancer["attributes"], part.upper(), maps[part])
