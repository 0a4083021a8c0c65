"""Random sequences of edits on small scenes, judged after every step by what the user had."""

import random
import re
from itertools import count

import bpy
import numpy as np
from scenes import (
    OBLIQUE,
    add,
    collection,
    constraint,
    cube,
    instancer,
    key,
    modifier,
    notes,
    on_frames,
    parent_keeping_place,
    select,
)
from world_geometry import fault, mirror_matrix

PLANES = [{"normal": (1, 0, 0), "point": (0, 0, 0)}] * 3 + [
    {"normal": (0, 1, 0), "point": (0, 2, 0)},
    OBLIQUE,
]
FRAMES = (1, 7)


def possessions(obj):
    """All that the user has put on or in an object, in a form that no mirror changes."""
    data, content = obj.data, obj.instance_collection
    return (
        _notes_on(obj),
        data and (_notes_on(data), len(data.vertices), [m and m.name for m in data.materials]),
        [group.name for group in obj.vertex_groups],
        [m.type for m in obj.modifiers if not m.name.startswith("Spirit Level")],
        [c.type for c in obj.constraints],
        bool(obj.animation_data and obj.animation_data.action),
        obj.rigid_body and obj.rigid_body.mass,
        content
        and (
            _notes_on(content),
            sorted(
                (re.sub(r"\.\d+$", "", o.name), repr(possessions(o))) for o in content.all_objects
            ),
        ),
    )


def _notes_on(block):
    return sorted(name for name in block.keys() if name.startswith("note"))  # noqa: SIM118


class Day:
    def __init__(self, seed, folder):
        self.random, self.path = random.Random(seed), str(folder / "day.blend")
        self.numbers, self.log = count(), []
        bpy.ops.wm.read_homefile(use_empty=True)
        self._build()
        bpy.context.scene.frame_set(FRAMES[0])
        # By name. What the user made, renamed or wrote on must stay, whoever first made it.
        self.owned = {obj.name for obj in bpy.data.objects}
        self.prefabs = {c.name for c in bpy.data.collections if c.users}

    def play(self, steps):
        edits = [self.reflect] * 5 + [self.duplicate, self.duplicate, self.repair, self.repair]
        chores = [self.nudge, self.dent, self.annotate, self.rename, self.copy, self.delete]
        for _ in range(steps):
            action = self.random.choice([*edits, *chores, self.save_and_reload])
            self.log.append(action.__name__)
            if self._mine():
                action()

    def _pose(self, odd=0.25):
        uniform = self.random.uniform
        size = uniform(0.6, 1.5)
        scale = self.random.choice([(-size, size, size), (2 * size, size, size)])
        return {
            "location": [uniform(-6, 6) for _ in "xyz"],
            "rotation_euler": [uniform(-2, 2) for _ in "xyz"],
            "scale": scale if self.random.random() < odd else (size,) * 3,
        }

    def _build(self):
        chance, choice = self.random.random, self.random.choice
        prefab = collection("Prefab", linked=chance() < 0.6)
        prefab.instance_offset = choice([(0, 0, 0), (1, 2, 0.5)])
        rock = cube("Rock", into=prefab, **self._pose(0.1))
        if chance() < 0.5:
            moss = cube("Moss", choice([None, rock.data]), into=prefab, **self._pose(0))
            if chance() < 0.5:
                parent_keeping_place(moss, rock)
        if chance() < 0.2:
            key(rock, "location", {1: (0, 0, 0), 9: (1, 2, 3)})
        contents = [prefab]
        if chance() < 0.35:
            contents.append(collection("Outer", linked=chance() < 0.5))
            instancer("Inner", prefab, into=contents[1], **self._pose(0))
        for name in "AB":
            instancer(name, contents.pop() if len(contents) > 1 else prefab, **self._pose())
        loose = cube("Loose", choice([None, rock.data, rock.data]), **self._pose())
        child = cube("Child", choice([None, loose.data]), parent=loose, **self._pose(0.1))
        if chance() < 0.6:
            target = choice([child, rock, add("Pivot", **self._pose(0))])
            wall = cube("Wall", choice([None, loose.data]), **self._pose(0))
            if chance() < 0.6:
                modifier(wall, "MIRROR", mirror_object=target)
            else:
                constraint(wall, "COPY_LOCATION", target=target, use_offset=True)
        if chance() < 0.5:
            lift = cube("Lift", choice([None, loose.data]), **self._pose())
            key(lift, "location", {1: (1, 2, 3), 9: (4, 0, 1)})
            if chance() < 0.5:
                bpy.context.scene.collection.objects.link(lift.copy())
        if chance() < 0.4:
            select(choice([loose, child, cube("Crate", **self._pose(0))]))
            bpy.ops.rigidbody.object_add(type="PASSIVE")

    def _mine(self):
        bpy.context.view_layer.update()
        return sorted(
            (o for o in bpy.context.view_layer.objects if o.name in self.owned), key=_name
        )

    def _any_object(self):
        """Also those of ours, and those in prefabs."""
        return self.random.choice(sorted((o for o in bpy.data.objects if o.users), key=_name))

    def reflect(self, duplicate=False):
        plane = self.random.choice(PLANES)
        self.log.append(plane)
        self._edit(
            lambda: bpy.ops.spirit_level.reflect(**plane, duplicate=duplicate),
            mirror_matrix(**plane),
            duplicate,
        )

    def duplicate(self):
        self.reflect(duplicate=True)

    def repair(self):
        self._edit(bpy.ops.spirit_level.repair_transforms, np.eye(4), False)

    def _edit(self, operator, mirror, duplicate):
        mine = self._mine()
        chosen = self.random.sample(mine, min(len(mine), self.random.choice([1, 1, 1, 2, 3, 99])))
        self.log.append([obj.name for obj in chosen])
        movers = {obj.name for root in chosen for obj in (root, *root.children_recursive)}
        riders = {o.name for o in mine if o.name in movers and _has_moving_parent(o, movers)}
        had = {name: possessions(bpy.data.objects[name]) for name in self.owned}
        for obj in bpy.data.objects if duplicate else ():
            obj["source"] = obj.name if obj.name in movers and obj in mine else ""
        select(*chosen)
        before = on_frames(FRAMES)
        status = operator()
        after, told = on_frames(FRAMES), notes(warnings_only=True)
        left = {name for name, text in told.items() if re.search("left alone|not copied", text)}
        assert status == ({"CANCELLED"} if movers <= left else {"FINISHED"}), self.log
        moved = set() if duplicate else movers - left
        pairs = [(obj.name, obj.name, mirror if obj.name in moved else np.eye(4)) for obj in mine]
        if duplicate:
            new = (o for o in bpy.context.view_layer.objects if o.name not in before[0])
            copies = {o.name: o["source"] for o in new if o["source"] and not _is_stand_in(o)}
            assert sorted(copies.values()) == sorted(movers - left & set(map(_name, mine))), (
                self.log
            )
            for copy, source in copies.items():
                ours, theirs = (_data_shown(bpy.data.objects[name]) for name in (copy, source))
                assert not ours & theirs, (copy, ours & theirs, self.log)
            pairs += [(source, copy, mirror) for copy, source in copies.items()]
            had |= {copy: had[source] for copy, source in copies.items()}
            self.owned |= copies.keys()
            for obj in bpy.data.objects:
                obj.pop("source", None)
        for source, image, matrix in pairs:
            may_be_negative = image in told or np.linalg.det(matrix) > 0
            for was, now in list(zip(before, after, strict=True))[
                : 1 if source in riders else None
            ]:
                problem = fault(was[source], now[image], matrix, may_be_negative)
                assert not problem, (image, problem, told, self.log)
        self._assert_nothing_is_gone(had)

    def _assert_nothing_is_gone(self, had):
        assert self.owned <= set(bpy.data.objects.keys()), self.log
        assert self.prefabs <= set(bpy.data.collections.keys()), self.log
        for name, things in had.items():
            assert possessions(bpy.data.objects[name]) == things, (name, self.log)

    def nudge(self):
        obj = self._any_object()
        if not obj.animation_data:
            obj.location.z += 0.5

    def dent(self):
        if mesh := self._any_object().data:
            mesh.vertices[self.random.randrange(8)].co.z -= 0.1
            mesh.update()

    def annotate(self):
        obj, label = self._any_object(), f"note {next(self.numbers)}"
        block = self.random.choice([obj, obj.data or obj.instance_collection or obj])
        block[label] = [1, 2]
        if obj.type == "MESH" and self.random.random() < 0.3:
            obj.vertex_groups.new(name=label).add([0], 0.5, "REPLACE")

    def rename(self):
        obj, name = self._any_object(), f"Renamed{next(self.numbers)}"
        self.log.append(obj.name)
        if obj.data and self.random.random() < 0.4:
            obj.data.name = name
            return
        self.owned.discard(obj.name)
        obj.name = name
        self.owned.add(name)

    def copy(self):
        source = self._any_object()
        self.log.append(source.name)
        copy = source.copy()
        copy.name = f"Copy{next(self.numbers)}"
        if copy.data and self.random.random() < 0.5:
            copy.data = copy.data.copy()
        bpy.context.scene.collection.objects.link(copy)
        self.owned.add(copy.name)

    def delete(self):
        obj = self.random.choice(self._mine())
        self.log.append(obj.name)
        self.owned.discard(obj.name)
        content = obj.instance_collection
        bpy.data.objects.remove(obj)
        if content and not content.users:
            content.use_fake_user = True  # Or Blender itself would drop it on saving.

    def save_and_reload(self):
        had = {name: possessions(bpy.data.objects[name]) for name in self.owned}
        before = on_frames(FRAMES)
        bpy.ops.wm.save_as_mainfile(filepath=self.path)
        bpy.ops.wm.open_mainfile(filepath=self.path)
        self._assert_nothing_is_gone(had)
        for was, now in zip(before, on_frames(FRAMES), strict=True):
            assert not any(fault(was[n], now[n], np.eye(4), True) for n in was), self.log


def _data_shown(obj):
    content = obj.instance_collection
    return {obj.data, content}.union(*map(_data_shown, content.all_objects if content else ())) - {
        None
    }


def _name(obj):
    return obj.name


def _is_stand_in(obj):
    return b'"stand-in"' in obj.spirit_level_record


def _has_moving_parent(obj, movers):
    """One that stays behind, under which the image is right on the current frame only."""
    line = []
    while obj := obj.parent:
        line.append(obj)
    outside = [above for above in line if above.name not in movers]
    return any(above.animation_data or above.constraints for above in outside)
