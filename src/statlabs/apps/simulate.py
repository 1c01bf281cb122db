"""Sample students, who answer with a master's own solutions, alternatives and mistakes."""

import json
import random
from dataclasses import dataclass, field

from ..building.compose import compose
from ..labcheck.answer import Answer
from ..labcheck.kinds.names import Names
from ..labcheck.kinds.numbers import Numbers
from ..labcheck.stored import Json
from ..labcheck.verdict import letter_of
from ..model.key import Draw
from ..store.course import Course
from ..store.files import write_whole
from ..store.keys import load_key


@dataclass
class Attempt:
    name: str
    source: str | None  # None leaves the cell as it was handed out
    marks: float


@dataclass
class Paper:
    notebook: Json
    planned: dict[str, float] = field(default_factory=dict)  # automatic marks, by question


class Simulator:
    def __init__(self, course: Course, assignment: str) -> None:
        self.course, self.key = course, load_key(course, assignment)
        self.handout = (course.release(assignment) / f"{assignment}.ipynb").read_bytes()
        self.attempts: dict[str, dict[str, Attempt]] = {}
        practice = self.key.on(Draw.PRACTICE)
        for pick in compose(course, assignment, self.key).picks:
            block, solution = pick.block, self.key.solutions[pick.id]
            ways = [Attempt("solution", solution, pick.points), Attempt("blank", None, 0)]
            graded = self.key.questions.get(pick.id)
            scored = {m.name: m.credit for m in graded.mistakes if m.sign} if graded else {}
            ways += [
                Attempt(
                    v.name, pick.code(block.code_of(v)), scored.get(v.name, v.credit) * pick.points
                )
                for v in block.variants
                if not v.ruled_out
            ]
            if question := practice.get(pick.id):
                foreseen = [question.reference, *(known.answer for known in question.mistakes)]
                ways += [
                    Attempt(f"option {letter}", f'{question.variable} = "{letter}"', 0)
                    for letter in question.options
                    if letter not in [letter_of(question, answer) for answer in foreseen]
                ]
                if not question.is_choice and (typed := _literal(question.reference)) is not None:
                    ways.append(Attempt("typed", f"{question.variable} = {typed}", 0))
            self.attempts[pick.id] = {way.name: way for way in ways}

    def paper(self, default: str = "solution", **chosen: str) -> Paper:
        """Each question takes the attempt that `chosen` names, or else the default."""
        paper = Paper(json.loads(self.handout))
        cells = {cell["id"]: cell for cell in paper.notebook["cells"]}
        for name, ways in self.attempts.items():
            attempt = ways[chosen[name]] if name in chosen else ways.get(default, ways["blank"])
            computed = name in self.key.questions
            if attempt.source is not None:
                marker = f"# Answer: {name}" if computed else f"<!-- Answer: {name} -->"
                cells[f"{name}-answer" if computed else name]["source"] = (
                    f"{marker}\n{attempt.source}"
                )
            if computed:
                paper.planned[name] = attempt.marks
        return paper

    def random_paper(self, rng: random.Random) -> Paper:
        skill = rng.uniform(0.2, 0.95)
        slips = {
            n: rng.choice(list(ways)) for n, ways in self.attempts.items() if rng.random() > skill
        }
        return self.paper(**slips)

    def hand_in(self, student: str, paper: Paper) -> None:
        name = self.key.assignment
        path = self.course.folder("submitted", student, name) / f"{name}.ipynb"
        write_whole(path, json.dumps(paper.notebook, indent=1).encode())


def _literal(answer: Answer | None) -> object:
    if isinstance(answer, Numbers):
        return answer.array.tolist()
    return answer.names if isinstance(answer, Names) else None
