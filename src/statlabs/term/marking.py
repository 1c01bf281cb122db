"""Takes markers' changes into the gradebook. None replaces a mark that its author had not seen."""

from dataclasses import dataclass, replace
from datetime import UTC
from functools import cache, partial

from ..model.decisions import Action
from ..model.handin import Receipt
from ..model.marking import Change, Changes, Given, ItemEdit, Taken
from ..model.result import QuestionResult, Result
from ..model.standing import Standing, State
from ..model.text import plain
from ..store.course import Course
from ..store.gradebook import Gradebook
from .desk import Desk, Slot
from .groups import teams
from .history import Log
from .rubrics import edit_item
from .standing import changing


@dataclass
class Outcome:
    change: Change
    taken: Taken
    student: str = ""


def take_changes(course: Course, name: str, changes: Changes) -> list[Outcome]:
    """All in one transaction."""
    with changing(course, course.versions(course.lab_of(name))) as book:
        taker = _Taker(book, Desk(course, book, name))
        return [*map(taker.edit, changes.edits), *map(taker.give, changes.marks)]


class _Taker:
    def __init__(self, book: Gradebook, desk: Desk) -> None:
        self.desk, self.log = desk, Log(book, desk.lab)
        self.results = cache(partial(book.notes.of, Result))
        self.receipts = cache(partial(book.notes.read, Receipt))
        self.teams = cache(self._teams)

    def edit(self, edit: ItemEdit) -> Outcome:
        if edit.question not in self.desk.slots:
            return Outcome(edit, Taken.UNKNOWN)
        rubric = self.desk.rubric(edit.question)
        taken = edit_item(rubric, edit)
        self.desk.keep_rubric(edit.question, rubric)
        for slot in self.desk.slots[edit.question].values():
            given = slot.marking.accounts_for(slot.mark, slot.points)
            if (
                given
                and edit.item in given.items
                and self._share(slot, given) != slot.marking.share
            ):
                self._score(slot, given)
                self._record(slot, edit, Action.REWEIGH, f"{slot.mark.manual:g}")
                self.desk.write(slot)
        return Outcome(edit, taken)

    def give(self, given: Given) -> Outcome:
        slot = self.desk.slots.get(given.question, {}).get(given.paper)
        if slot is None or not (entry := self._entry(slot)):
            return Outcome(given, Taken.UNKNOWN)
        team = self._team(slot, entry)
        if any(given.id in member.marking.seen for member in team):
            return Outcome(given, Taken.REPEATED, slot.student)
        rubric = self.desk.rubric(given.question)
        if not {item.id for item in rubric.items}.issuperset(given.items):
            return Outcome(given, Taken.UNKNOWN, slot.student)
        if given.question not in self.desk.rubrics.questions:
            self.desk.keep_rubric(given.question, rubric)
        slot = next((member for member in team if member.mark.manual is not None), slot)
        items = given.items if given.typed is None else []
        given = replace(given, items=items, comment=plain(given.comment).strip())
        taken = self._weigh(slot, given, entry)
        slot.marking.seen.append(given.id)
        self._record_mark(slot, given, taken, entry)
        self.desk.write(slot)
        return Outcome(given, taken, slot.student)

    def _weigh(self, slot: Slot, given: Given, entry: QuestionResult) -> Taken:
        mark, marking, in_force = slot.mark, slot.marking, slot.in_force
        is_outdated = (given.text, given.auto) != (entry.fingerprint, entry.score)
        saw_everything = given.base == slot.state
        is_decided = mark.is_by_hand or in_force or (entry.review and not mark.needs_marking)
        others = [] if saw_everything else [*marking.rivals, *marking.seconds]
        others = [other for other in others if other.id != given.base]
        if saw_everything or not is_decided or (in_force and in_force.id == given.base):
            self._score(slot, given)
            mark.extra, mark.comment = given.extra, given.comment
        elif is_outdated and not mark.needs_marking:
            return Taken.SUPERSEDED
        else:
            others.append(given)
        marking.seconds = [other for other in others if self._agrees(slot, other)]
        marking.rivals = [other for other in others if other not in marking.seconds]
        mark.needs_marking = is_outdated or bool(marking.rivals)
        if marking.rivals:
            return Taken.CLASH
        return Taken.OUTDATED if is_outdated else Taken.SAVED

    def _agrees(self, slot: Slot, given: Given) -> bool:
        """Whether it would change nothing that the student sees."""
        mark, earlier = slot.mark, slot.marking.accounts_for(slot.mark, slot.points)
        held = mark.manual, mark.extra or 0, mark.comment, set(earlier.items if earlier else [])
        return held == (self._manual(slot, given), given.extra or 0, given.comment, {*given.items})

    def _share(self, slot: Slot, given: Given) -> float | None:
        """None keeps the automatic mark, so that a later correction can still raise it."""
        if given.typed is not None or not slot.is_written:
            return given.typed
        return self.desk.rubric(slot.question).share_of(given.items)

    def _manual(self, slot: Slot, given: Given) -> float | None:
        share = self._share(slot, given)
        return None if share is None else round(share * slot.points, 4)

    def _score(self, slot: Slot, given: Given) -> None:
        slot.marking.given, slot.marking.share = given, self._share(slot, given)
        slot.mark.manual = self._manual(slot, given)

    def _entry(self, slot: Slot) -> QuestionResult | None:
        result = self.results(slot.key.assignment, slot.student)
        return result.questions.get(slot.question) if result else None

    def _teams(self, version: str) -> dict[str, list[str]]:
        found = [Standing(s, State.GRADED, receipt=r) for s, r in self.receipts(version).items()]
        return {one.student: [s.student for s in team] for team in teams(found) for one in team}

    def _team(self, slot: Slot, entry: QuestionResult) -> list[Slot]:
        """With the teammates whose mark would count for this answer, as it has none of its own."""
        members = self.teams(slot.key.assignment).get(slot.student)
        if not members or not slot.is_written:
            return [slot]
        mates = [s for s in self.desk.slots[slot.question].values() if s.student in members]
        theirs = [(mate, self._entry(mate)) for mate in mates]
        return [slot, *(mate for mate, e in theirs if e and e.fingerprint == entry.fingerprint)]

    def _record_mark(self, slot: Slot, given: Given, taken: Taken, entry: QuestionResult) -> None:
        manual = self._manual(slot, given)
        score = (given.auto or 0) if manual is None else manual
        action = {Taken.CLASH: Action.CLASH, Taken.SUPERSEDED: Action.SUPERSEDED}.get(taken)
        details = f"{score + (given.extra or 0):g}", given.text[:8], given.comment
        self._record(slot, given, action or Action.MARK, *details)
        if entry.review and taken is Taken.SAVED:
            self._record(
                slot, given, Action.ACCEPT if score > (entry.score or 0) else Action.REJECT
            )

    def _record(self, slot: Slot, change: Change, action: Action, *details: str) -> None:
        when = change.when.astimezone(UTC).replace(tzinfo=None)
        self.log.add(slot.student, action, slot.question, *details, who=change.who, when=when)
