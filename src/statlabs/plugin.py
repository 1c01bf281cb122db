"""The names by which nbgrader_config.py finds our plugins."""

from .apps.plugin import Export, Feedback, Grade, MarkingAids, Release, Solution

__all__ = ["Export", "Feedback", "Grade", "MarkingAids", "Release", "Solution"]
