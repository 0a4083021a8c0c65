"""A model as the scene that Godot imports it as."""

from .resources import Link, UnsupportedError
from .tree_node import TreeNode

MODEL_SUFFIXES = (".glb", ".gltf", ".blend", ".fbx", ".dae", ".obj")


def model_root(link: Link) -> TreeNode:
    raise UnsupportedError("models are not read", link.name)
