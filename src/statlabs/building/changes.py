"""Says what a new release changes for a class that already has the old one."""

from dataclasses import dataclass, replace

from ..labcheck.kinds import compare
from ..labcheck.question import Question
from ..model.key import Key


@dataclass
class Change:
    text: str
    may_move_scores: bool = True


def describe_changes(old: Key, new: Key) -> list[Change]:
    changes = [
        f"{name}: dropped. Its manual marks are kept aside, and return if it does."
        for name in old.points
        if name not in new.points
    ]
    for name, points in new.points.items():
        if name not in old.points:
            changes.append(f"{name}: added. A notebook handed in without it scores 0 on it.")
            continue
        if points != old.points[name]:
            changes.append(
                f"{name}: {old.points[name]:g} points become {points:g}. Manual marks are rescaled."
            )
        if name in new.questions and name in old.questions:
            changes += [f"{name}: {change}" for change in _question_changes(old, new, name)]
    if new.notebooks and old.master != new.master:
        changes.append("its notebooks or files have changed, and so may its tests.")
    before = {cell.id: cell for cell in old.cells}
    edited = sum(before.get(cell.id) != cell for cell in new.cells)
    reworded = Change(f"{edited} of the handout's cells are new or reworded.", False)
    return [*map(Change, changes), *([reworded] if edited else [])]


def _marking_scheme(question: Question) -> object:
    if not (scoring := question.scoring):
        return None
    return question.loss, scoring.leeway, [(r.credit, f"{r.loss:.5g}") for r in scoring.ladder]


def _question_changes(old: Key, new: Key, name: str) -> list[str]:
    before, after = old.questions[name], new.questions[name]
    changes = []
    if repr(before.inputs) != repr(after.inputs):  # as NaN differs from itself
        changes.append("its data are drawn afresh. Students need the new handout.")
    elif after.is_choice and (letter := old.right_letters(name)[0]) != new.right_letters(name)[0]:
        changes.append(f"the right letter is no longer {letter}, for work already handed in too.")
    elif before.reference and after.reference:
        exact = replace(after, rtol=1e-9, atol=0)
        if compare(exact, before.reference, after.reference):
            changes.append("the reference answer changes. Old handouts check against the old one.")
    elif _marking_scheme(before) != _marking_scheme(after):
        changes.append("its scoring changes. Old handouts check against the old ladder.")
    if before.tolerance != after.tolerance:
        changes.append("the tolerance changes.")
    credits = [
        {known.name: known.credit for known in q.mistakes if not known.sign}
        for q in (before, after)
    ]
    for variant in sorted({*credits[0], *credits[1]}):
        was, now = (credit.get(variant) for credit in credits)
        if (was or 0) != (now or 0):
            effect = "is no longer recognised" if now is None else f"now earns {now:.0%}"
            changes.append(f"the answer {variant!r} {effect}.")
    return changes
