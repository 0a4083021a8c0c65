import os
import sys

import pytest

_status = pytest.StashKey[int]()


def pytest_sessionfinish(session, exitstatus):
    session.config.stash[_status] = int(exitstatus)


@pytest.hookimpl(trylast=True)
def pytest_unconfigure(config):
    """Blender 4.2's module crashes while Python shuts down, once its glTF add-on has run."""
    bpy = sys.modules.get("bpy")
    if bpy and bpy.app.version < (4, 3) and _status in config.stash:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(config.stash[_status])
