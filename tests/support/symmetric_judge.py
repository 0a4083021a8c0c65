"""Judging each update of a symmetric level by what shows, and by who changed what.

Every object carries a number in a custom property, by which its copies are known. The judge keeps
its own account, and never reads the add-on's.
"""

import re
from collections import defaultdict
from itertools import product

import bpy
import numpy as np
from scenes import notes
from symmetric_levels import symmetrize, transforms_of
from symmetric_looks import is_affine_image, look_of

_MARK = re.compile(r"^UCX_|-(?:conv)?col(?:only)?(?=[\d._]*$)")
PLACE, SHAPE, NAME = "place", "points", "name"
_SURFACE = {"uvs", "colors", "materials"}


def conflicts_listed():
    return {name for name, text in notes(warnings_only=True).items() if "crosses" not in text}


class Account:
    """Keys are an object's number, and the part that it is in: 0 for the source."""

    def __init__(self):
        self.edits = defaultdict(set)
        """What the user did to each copy, and to each source since the last update."""
        self.caused = set()
        """The copies that may be in conflict."""
        self.parents = {}
        """For a source with another parent since the last update: its old and new family."""
        self.sources = {}
        """Each one's look and names at the last update."""


class Judge:
    def __init__(self, options):
        self.options, self.account, self.log = options, Account(), []
        planes = transforms_of(**self.options)
        self.transforms = [np.eye(4), *planes, *([planes[0] @ planes[1]] if planes[1:] else [])]

    def objects(self):
        roots = bpy.context.scene.collection.children
        return {(o["number"], part): o for part, root in enumerate(roots) for o in root.objects}

    def looks(self):
        depsgraph = bpy.context.evaluated_depsgraph_get()
        return {key: look_of(obj, depsgraph) for key, obj in self.objects().items()}

    def note(self, objects, *what):
        for key, obj in self.objects().items():
            if obj in objects:
                self.account.edits[key].update(what)

    def is_displaced(self, number, part):
        objects, edits = self.objects(), self.account.edits
        for obj in (objects.get((number, 0)), objects.get((number, part))):
            while obj:
                if PLACE in edits[obj["number"], part]:
                    return True
                obj = obj.parent
        return False

    def update(self):
        self.log.append("UPDATE")
        before, account = self.looks(), self.account
        names = {key: (o.name, o.data.name, o.data.users) for key, o in self.objects().items()}
        sources = {obj.data for obj in bpy.data.collections["Half"].objects}
        # What is done to a source's mesh shows at once in the turned copies that share it.
        sharing = {key for key, obj in self.objects().items() if obj.data in sources}
        # To stay where it is, under a parent that is out of place, makes an edit of its own.
        for (child, family), part in product(
            account.parents.items(), range(1, len(self.transforms))
        ):
            if any(self.is_displaced(number, part) for number in family):
                account.edits[child, part].add(PLACE)
        symmetrize(**self.options)
        objects, looks = self.objects(), self.looks()
        assert len(objects) == len(bpy.context.scene.objects), "an object was doubled"
        for key, obj in objects.items():
            if not key[1]:
                assert not looks[key].differences(before[key]), f"the source {key} changed"
                assert (obj.name, obj.data.name) == names[key][:2]
                assert all((key[0], part) in objects for part in range(len(self.transforms)))
            elif (key[0], 0) not in objects:
                assert account.edits[key] or obj.children or self.is_displaced(*key), (
                    f"{key} outlived its source"
                )
                account.caused.add(key)
            else:
                self.judge_look(key, looks, None if key in sharing else before.get(key))
                self.judge_names(key, objects, names.get(key))
        account.parents.clear()
        listed = {key for key, obj in objects.items() if obj.name in conflicts_listed()}
        assert listed <= account.caused, f"nobody caused: {notes(warnings_only=True)}"
        for key, obj in objects.items():
            if not key[1]:
                account.sources[key[0]] = looks[key], obj.name, obj.data.name
                account.edits.pop(key, None)

    def judge_look(self, key, looks, before):
        (number, part), account = key, self.account
        source, own, news = looks[number, 0], account.edits[key], account.edits[number, 0]
        image = source.under(self.transforms[part])
        if part % 2:
            teams = {"Red": "Blue", "Blue": "Red"}
            image = image._replace(materials=[teams.get(name, name) for name in image.materials])
        clashes = own & news & {PLACE, SHAPE, NAME, *_SURFACE}
        was = account.sources.get(number, [source])[0]
        if clashes or (PLACE in own and number in account.parents and source.differences(was)):
            account.caused.add(key)
        excused = own & _SURFACE
        if SHAPE in own or self.is_displaced(number, part):
            excused |= {"points", "normals"}
        if key in account.caused and own & {SHAPE, "uvs", "colors"}:
            excused |= {"points", "normals", *_SURFACE}
        wrong = looks[key].differences(image) - excused
        assert not wrong, f"{key} is not its source's image in {wrong}"
        if SHAPE not in own and key not in account.caused:
            assert is_affine_image(image, looks[key]), f"the shape of {key} has not followed"
        if before is None or number not in account.sources:
            return
        changed = looks[key].differences(before)
        assert not changed & own & _SURFACE & self.shown_edits(key, before), f"{key} lost an edit"
        if not source.differences(was) - _SURFACE and not news & {
            PLACE,
            SHAPE,
        }:
            assert "points" not in changed, f"{key} moved, though its source did not"

    def shown_edits(self, key, before):
        """A repaint may happen to give the material that was there."""
        was = self.account.sources[key[0]][0]
        teams = {"Red": "Blue", "Blue": "Red"} if key[1] % 2 else {}
        was = was._replace(materials=[teams.get(name, name) for name in was.materials])
        shown = before.differences(was)
        self.account.edits[key] -= _SURFACE - shown
        return shown

    def judge_names(self, key, objects, before):
        obj, source, edits = objects[key], objects[key[0], 0], self.account.edits[key]
        _, name, mesh_name = self.account.sources.get(key[0], (None, None, None))
        if NAME not in edits:
            assert _MARK.findall(obj.name)[:1] == _MARK.findall(source.name)[:1], obj.name
            assert "Red" not in source.name or ("Blue" in obj.name) == (key[1] % 2 == 1)
        assert _MARK.findall(obj.data.name) == _MARK.findall(source.data.name), key
        # A collider's name must go along with that of its mesh.
        if before and name == source.name and not name.startswith("UCX_"):
            assert obj.name == before[0], f"{before[0]} became {obj.name}"
        if before and mesh_name == source.data.name and before[2] == obj.data.users == 1:
            assert obj.data.name == before[1], f"the mesh {before[1]} became {obj.data.name}"
