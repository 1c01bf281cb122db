"""The names by which nbgrader_config.py finds our plugins."""

from .apps.exchange_collect import CollectFromAccounts
from .apps.exchange_feedback import ReleaseFeedback
from .apps.exchange_release import ReleaseAssignment
from .apps.plugin import Export, Feedback, Grade, MarkingAids, Release, Solution

__all__ = [
    "CollectFromAccounts",
    "ReleaseAssignment",
    "ReleaseFeedback",
    "Export",
    "Feedback",
    "Grade",
    "MarkingAids",
    "Release",
    "Solution",
]
