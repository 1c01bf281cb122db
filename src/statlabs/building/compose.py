"""Chooses an assignment's questions from the masters, as assignments.toml says. Nothing is run."""

import hashlib
import re
from dataclasses import dataclass, replace

from ..labcheck.messages import say
from ..model.assignment import Assignment, Level
from ..model.errors import Refusal
from ..model.key import Key
from ..store.assignments import table_fault
from ..store.course import Course, meant_by
from .blocks import Block
from .master import Master, read_master
from .options import kept_letters, letters_in, options_in, relettered_code, shuffled_letters


@dataclass
class Pick:
    """A master's question, as one assignment has it."""

    master: Master
    block: Block
    id: str = ""
    number: int = 0
    points: float = 0.0
    letters: str = ""  # the master's options in the order in which they are listed

    @property
    def origin(self) -> str:
        return f"{self.master.lab}/{self.block.id}"

    @property
    def title(self) -> str:
        return say("handout.question", self.number, self.block.prompt.title)

    def code(self, source: str) -> str:
        """Some of the question's code, with this assignment's id and letters."""
        mention = rf"""(lab\.\w+\(\s*["']){self.block.id}(?=["'])"""
        return relettered_code(re.sub(mention, rf"\g<1>{self.id}", source), self.letters)


@dataclass
class Composition:
    name: str  # with its version
    assignment: Assignment
    picks: list[Pick]
    lab: Master | None  # the lab whose prose and examples surround the questions, if any
    digest: str  # of the masters, their data and the table

    @property
    def masters(self) -> list[Master]:
        return list({pick.master.lab: pick.master for pick in self.picks}.values())


def compose(course: Course, name: str, earlier: Key | None = None) -> Composition:
    """`earlier` is the last release, whose ids and letters are kept."""
    assignment = course.assignment(course.lab_of(name))
    lab = (
        read_master(course.master(assignment.name)) if assignment.name in course.masters() else None
    )
    picks = _from_lab(lab) if lab else _from_anywhere(course, assignment)
    skipped = [_named(assignment, picks, wanted).origin for wanted in assignment.skip]
    points = {
        _named(assignment, picks, wanted).origin: p for wanted, p in assignment.points.items()
    }
    picks = [
        pick for pick in picks if pick.origin not in skipped and _is_wanted(assignment, pick, picks)
    ]
    if not picks:
        raise table_fault(assignment.name, "it leaves no question.")
    _give_ids(picks, earlier)
    for number, pick in enumerate(picks, start=1):
        pick.number, pick.points = number, points.get(pick.origin, pick.block.points)
        if pick.block.declared.call == "choice":
            pick.letters = _letters(pick, name, earlier, name != assignment.name or assignment.exam)
    composition = Composition(name, assignment, picks, lab, "")
    digests = [master.digest(course.data) for master in composition.masters]
    whole = hashlib.sha256(repr([digests, assignment]).encode()).hexdigest()
    return replace(composition, digest=digests[0] if assignment.is_whole_lab else whole)


def _from_lab(lab: Master) -> list[Pick]:
    return [Pick(lab, block) for block in lab.blocks]


def _is_wanted(assignment: Assignment, pick: Pick, among: list[Pick]) -> bool:
    if isinstance(assignment.questions, list):
        return any(_named(assignment, among, wanted) is pick for wanted in assignment.questions)
    return assignment.questions == "all" or pick.block.declared.level is Level.CORE


def _from_anywhere(course: Course, assignment: Assignment) -> list[Pick]:
    if course.is_ordinary(assignment.name):
        raise table_fault(assignment.name, "an ordinary assignment in source/ has that name.")
    if not isinstance(assignment.questions, list):
        problem = (
            'list its questions, as in questions = ["05-ridge/effective-df"], or head the table '
            f"with a lab's full name: {', '.join(course.masters())}."
        )
        raise table_fault(assignment.name, problem)
    masters: dict[str, Master] = {}
    picks: list[Pick] = []
    for wanted in assignment.questions:
        if "/" not in wanted:
            raise table_fault(assignment.name, f"write {wanted} with its lab, as in LAB/{wanted}.")
        try:
            lab = meant_by(wanted.partition("/")[0].strip(), course.masters())
        except Refusal as reason:
            raise table_fault(assignment.name, str(reason)) from None
        if lab not in masters:
            masters[lab] = read_master(course.master(lab))
        pick = _named(assignment, _from_lab(masters[lab]), wanted)
        if pick.origin in [other.origin for other in picks]:
            raise table_fault(assignment.name, f"{wanted} is listed twice.")
        picks.append(pick)
    return picks


def _named(assignment: Assignment, picks: list[Pick], wanted: str) -> Pick:
    lab, _, question = (part.strip().casefold() for part in wanted.rpartition("/"))
    found = [p for p in picks if p.block.id == question and lab in p.master.lab.casefold()]
    if len(found) != 1:
        choices = ", ".join(pick.origin if found else pick.block.id for pick in found or picks)
        raise table_fault(assignment.name, f"which question is {wanted!r}? Choose from: {choices}.")
    return found[0]


def _give_ids(picks: list[Pick], earlier: Key | None) -> None:
    """Two labs can use one id. Marks are stored by id, so none ever passes to another question."""
    ids = {origin: name for name, origin in earlier.origins.items()} if earlier else {}
    for pick in picks:
        if pick.origin not in ids:
            taken = pick.block.id in ids.values()
            ids[pick.origin] = (
                f"{pick.master.lab}-{pick.block.id}".lower()[-50:] if taken else pick.block.id
            )
        pick.id = ids[pick.origin]


def _letters(pick: Pick, name: str, earlier: Key | None, shuffle: bool) -> str:
    listed = letters_in(pick.block.prompt.source)
    if earlier and pick.id in earlier.questions:
        prompt = next(cell.source for cell in earlier.cells if cell.id == f"{pick.id}-prompt")
        shown = options_in(prompt, earlier.questions[pick.id].options)
        now = options_in(pick.block.prompt.source, pick.block.declared.reasons)
        return kept_letters(shown, now, earlier.letters.get(pick.id, ""))
    seed = f"{name}/{pick.origin}"
    return (
        shuffled_letters(pick.block.prompt.source, pick.block.declaration.source, seed)
        if shuffle
        else listed
    )
