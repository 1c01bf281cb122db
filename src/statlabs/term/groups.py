"""A group's one hand-in is marked once."""

from collections import defaultdict
from dataclasses import replace

from ..model.decisions import Mark
from ..model.standing import Standing


def teams(found: list[Standing]) -> list[list[Standing]]:
    """Those who hold the same group's same files."""
    members = defaultdict(list)
    for standing in found:
        if (receipt := standing.receipt) and receipt.group:
            members[receipt.origin, receipt.arrival.content].append(standing)
    return list(members.values())


def _agreed(marks: list[Mark]) -> Mark | None:
    given = [mark for mark in marks if mark.score is not None and mark.manual is not None]
    return given[0] if len({mark.score for mark in given}) == 1 else None


def share_marks(found: list[Standing]) -> None:
    """An answer that waits for a mark takes its teammates', unless they were marked apart."""
    for team in teams([s for s in found if s.marks and not s.decision.use]):
        for question in team[0].marks:
            if agreed := _agreed([member.marks[question] for member in team]):
                for member in team:
                    if (own := member.marks[question]).score is None:
                        member.marks[question] = replace(
                            agreed, auto=own.auto, comment=own.comment or agreed.comment
                        )
