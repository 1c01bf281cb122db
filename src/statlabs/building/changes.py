"""Says what a new release changes for a class that already has the old one."""

from dataclasses import replace

from ..labcheck.kinds import compare
from ..model.key import Key


def describe_changes(old: Key, new: Key) -> list[str]:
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
    before = {cell.id: cell.source for cell in old.cells}
    if edited := sum(before.get(cell.id) != cell.source for cell in new.cells):
        changes.append(f"{edited} of the handout's cells are new or reworded.")
    return changes


def _question_changes(old: Key, new: Key, name: str) -> list[str]:
    before, after = old.questions[name], new.questions[name]
    changes = []
    if before.inputs != after.inputs:
        changes.append("its data are drawn afresh. Students need the new handout.")
    elif before.reference and after.reference:
        exact = replace(after, rtol=1e-9, atol=0)
        if compare(exact, before.reference, after.reference):
            changes.append("the reference answer changes. Old handouts check against the old one.")
    if (before.rtol, before.atol, before.up_to) != (after.rtol, after.atol, after.up_to):
        changes.append("the tolerance changes.")
    credits = [{m.name: m.credit for m in q.mistakes} for q in (before, after)]
    for variant in sorted({*credits[0], *credits[1]}):
        was, now = (credit.get(variant) for credit in credits)
        if was != now:
            effect = "is no longer recognised" if now is None else f"now earns {now:.0%}"
            changes.append(f"the answer {variant!r} {effect}.")
    return changes
