"""Gathers a lab's answers for the marking page, one question at a time across its versions."""

from collections.abc import Callable
from functools import cache, partial

from ...labcheck.messages import say
from ...model.marking import EarlierTexts
from ...model.result import Passage, QuestionResult
from ...model.standing import Standing, State
from ...store.course import Course
from ...store.gradebook import Gradebook
from ...term.desk import Desk, Slot
from ...term.groups import teams
from ...term.holds import basis_of, notebooks_of
from ...term.rubrics import authors_rubric
from ...term.standing import standings
from ..feedback import addressee
from ..markup import to_html
from ..messages import message
from ..passages import linked_passage_html
from .likeness import like_results, like_texts
from .prompts import version_of
from .records import Answer, Heading, Hold, Question, Sheet
from .states import marks_of, state_of


class Gatherer:
    def __init__(
        self, course: Course, book: Gradebook, name: str, address: Callable[[Slot, str], str]
    ) -> None:
        """`address` says where the page finds one of an answer's pictures."""
        self.course, self.name, self.address = course, name, address
        self.found = standings(course, book, name)
        self.desk = Desk(course, book, name)
        self.earlier = cache(partial(book.notes.read, EarlierTexts))
        self.graded = {(s.key.assignment, s.student): s for s in self.found if s.key and s.marks}
        self.teams = teams([s for s in self.graded.values() if not s.decision.use])
        self.shown = cache(self._shown)

    def _shown(self, question: str) -> list[tuple[Slot, int]]:
        """With how many each stands for: a group's written answer is shown, and marked, once."""
        slots = {
            slot.student: slot
            for _, slot in sorted(self.desk.slots.get(question, {}).items())
            if (slot.key.assignment, slot.student) in self.graded
        }
        counts = dict.fromkeys(slots, 1)
        for team in self.teams:
            members = [slots[s.student] for s in team if s.student in slots]
            apart = [
                m for m in members if m.mark.is_by_hand or m.marking.rivals or not m.is_written
            ]
            given = {m.mark.manual for m in apart}
            if len(given) < 2 and (apart or members):
                own = [member.student for member in apart or members[:1]]
                counts[own[0]] += sum(
                    counts.pop(m.student) for m in members if m.student not in own
                )
        return [(slots[student], count) for student, count in counts.items()]

    def headings(self) -> list[Heading]:
        titles = {q: title for key in self.desk.keys.values() for q, title in key.titles.items()}
        return [
            Heading(q, title, sum(bool(state_of(slot).waits) for slot, _ in self.shown(q)))
            for q, title in titles.items()
            if self.shown(q)
        ]

    def sheet(self, wanted: str) -> Sheet:
        """With the question wanted, or else the first that waits, or else a written one."""
        headings = self.headings()
        ranked = sorted(
            headings,
            key=lambda h: (h.id != wanted, not h.waiting, not self.shown(h.id)[0][0].is_written),
        )
        return Sheet(
            headings,
            [self.question(heading.id) for heading in ranked[:1]],
            [self._hold(standing) for standing in self.found if standing.state is State.HELD],
            sum(standing.state in (State.UNGRADED, State.STALE) for standing in self.found),
        )

    def question(self, name: str, waiting_only: bool = False) -> Question:
        shown = [(s, n) for s, n in self.shown(name) if state_of(s).waits or not waiting_only]
        entries = [self._entry(slot) for slot, _ in shown]
        key = self.desk.key_of(name)
        is_written = name not in key.questions
        texts = ["\n".join(passage.text for passage in entry.work) for entry in entries]
        likes = like_texts(texts) if is_written else like_results(entries)
        answers = [self._answer(*pair, like) for pair, like in zip(shown, likes, strict=True)]
        answers.sort(key=lambda answer: (not answer.html, answer.like, answer.text))
        versions = {a.version: self.desk.keys[a.version] for a in answers}
        return Question(
            name,
            is_written,
            key.points[name],
            self._guide(name),
            {version: version_of(self.course, key, name) for version, key in versions.items()},
            answers,
            marks_of(self.desk, name),
        )

    def _guide(self, question: str) -> str:
        rubric = self.desk.rubric(question)
        now = authors_rubric(self.desk.key_of(question), question).source
        reworded = "" if now == rubric.source else say("marker.reworded", now)
        return to_html(rubric.guide) + to_html(reworded)

    def _standing(self, slot: Slot) -> Standing:
        return self.graded[slot.key.assignment, slot.student]

    def _entry(self, slot: Slot) -> QuestionResult:
        result = self._standing(slot).result
        assert result
        return result.questions[slot.question]

    def _html(self, slot: Slot, work: list[Passage]) -> str:
        return "".join(linked_passage_html(p, partial(self.address, slot)) for p in work)

    def _answer(self, slot: Slot, members: int, like: int) -> Answer:
        entry = self._entry(slot)
        verdict = "" if slot.is_written else message(slot.key, slot.question, entry)
        if entry.review:
            verdict += "\n\n" + say("marker.why-review", entry.review)
        return Answer(
            slot.paper,
            addressee(self._standing(slot)),
            slot.key.assignment,
            members,
            entry.fingerprint,
            self._html(slot, entry.work),
            self._earlier_html(slot, entry),
            entry.score,
            to_html(verdict),
            entry.at_stake if entry.review else None,
            like,
        )

    def _earlier_html(self, slot: Slot, entry: QuestionResult) -> str | None:
        kept = self.earlier(slot.key.assignment).get(slot.student, EarlierTexts())
        texts = kept.questions.get(slot.question, [])
        if not texts or state_of(slot).waits not in ("changed", "clash"):
            return None
        named = {given.text for given in (slot.marking.given, *slot.marking.rivals) if given}
        if slot.in_force and named == {entry.fingerprint}:
            return None
        marked = [text for text in texts if text.was_marked or text.fingerprint in named]
        return self._html(slot, (marked or texts)[-1].work)

    def _hold(self, standing: Standing) -> Hold:
        course, student = self.course, standing.student
        files = {
            version: list(notebooks_of(course, student, version))
            for version in course.assignments(self.name)
            if course.folder("submitted", student, version).exists()
        }
        return Hold(student, addressee(standing), standing.reason, basis_of(standing), files)
