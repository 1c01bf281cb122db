"""The name by which masters import their `Lab`."""

from .building.author import Lab

__all__ = ["Lab"]
