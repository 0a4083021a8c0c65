import importlib.util
import os

if not importlib.util.find_spec("bpy") and not os.environ.get("CI"):
    collect_ignore_glob = ["*_in_blender.py"]
