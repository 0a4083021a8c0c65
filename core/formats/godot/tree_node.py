"""A node as its scene holds it, shared by all the instances of that scene."""

from dataclasses import dataclass, field

from .resources import Document, Fields, UnsupportedError
from .syntax import Section

MAX_NODE_DEPTH = 200


@dataclass(slots=True, eq=False)
class TreeNode:
    name: str
    fields: Fields
    document: Document
    """The last to make or change it, or anything below it."""
    section: Section | None = None
    """In that document, if it has one there."""
    owner: Document | None = None
    """The scene that adds it."""
    children: dict[str, "TreeNode"] = field(default_factory=dict)
    prefab: str = ""
    unique_id: object = None
    groups: frozenset[str] = frozenset()
    is_opaque: bool = False
    """Whether it stands for a scene whose nodes we do not know, or for one of those nodes."""
    unread: UnsupportedError | None = None
    size: int = 1
    """With all below it."""

    def copy(self, document: Document) -> "TreeNode":
        return TreeNode(
            self.name,
            self.fields,
            document,
            self.section if document is self.document else None,
            self.owner,
            dict(self.children),
            self.prefab,
            self.unique_id,
            self.groups,
            self.is_opaque,
            self.unread,
            self.size,
        )
