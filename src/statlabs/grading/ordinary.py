"""Grades an ordinary nbgrader assignment: its own tests, confined, scored by nbgrader's rule."""

import re
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from ..building.notebook import notebook_output
from ..labcheck.verdict import Outcome, Verdict
from ..model.cells import Output
from ..model.handin import Files
from ..model.key import Key, OrdinaryCell
from ..model.remarks import Held, Problem, Repair, Repaired, Stop, Unusable
from ..model.result import Failure, QuestionResult
from ..model.text import plain
from .align import squeezed
from .execute import Bench, Executor
from .notebooks import HandedCell, Notebook, notebooks_in, unzipped
from .pictures import without_pictures
from .program import Line, Program
from .results import entry_for
from .work import Part, Piece, Work

AS_UNDER_NBGRADER = Line("__import__('os').environ['NBGRADER_EXECUTION'] = 'autograde'")


@dataclass
class Tested:
    work: Work
    questions: dict[str, QuestionResult] = field(default_factory=dict)
    outputs: dict[int, list[Output]] = field(default_factory=dict)  # by a piece's `cell`


def run_tests(executor: Executor, files: Files) -> Tested:
    key, files = executor.key, unzipped(files, executor.limits)
    found = notebooks_in(files, executor.limits)
    copies: dict[str, list[Notebook]] = {name: [] for name in key.notebooks}
    for copy in found:
        copies.get(_which(copy, key), []).append(copy)
    chosen = {name: _choose(copies[name], cells) for name, cells in key.notebooks.items()}
    problems = [notebook.problem for notebook in found if notebook.problem]
    if problems and None in chosen.values():
        raise Held(*problems)
    if not any(chosen.values()):
        unrelated = [Problem(Unusable.UNRELATED, (plain(notebook.name),)) for notebook in found]
        raise Held(*unrelated or [Problem(Unusable.NO_NOTEBOOK, (plain(", ".join(files)),))])
    tested = Tested(Work(Notebook(key.assignment), [], [], [], is_this_lab=True))
    for name, notebook in chosen.items():
        if notebook is None:
            tested.work.repairs.append(Repair(Repaired.NO_SUCH_NOTEBOOK, (f"{name}.ipynb",)))
        elif notebook.name != f"{name}.ipynb":
            tested.work.repairs.append(Repair(Repaired.FOUND_IN, (plain(notebook.name),)))
        beside = _beside(notebook, files) if notebook else {}
        _Sitting(executor, tested, key.notebooks[name], notebook or Notebook(name)).run(beside)
    return tested


def run_solutions(executor: Executor) -> Tested:
    tested = Tested(Work(Notebook("solutions"), [], [], [], is_this_lab=True))
    for name, cells in executor.key.notebooks.items():
        solved = Notebook(name, [HandedCell(cell.is_code, cell.source, cell.id) for cell in cells])
        _Sitting(executor, tested, cells, solved).run({})
    return tested


def _which(notebook: Notebook, key: Key) -> str:
    """The instructor's notebook that this is a copy of, by its cells and then by its name."""

    def likeness(name: str) -> tuple[bool, bool, int]:
        cells = key.notebooks[name]
        ids = {cell.id for cell in cells if cell.id}
        has_the_ids = len(ids & {cell.grade_id for cell in notebook.cells}) > len(ids) / 2
        texts = {squeezed(c.released) for c in cells} & {squeezed(c.source) for c in notebook.cells}
        return has_the_ids, PurePosixPath(notebook.name).stem == name, len(texts)

    best = max(map(likeness, key.notebooks))
    names = [name for name in key.notebooks if likeness(name) == best]
    if notebook.problem or not any(best[:2]):
        return ""
    if len(names) > 1:
        raise Held(Problem(Unusable.WHICH_NOTEBOOK, (plain(notebook.name), " or ".join(names))))
    return names[0]


def _choose(copies: list[Notebook], cells: list[OrdinaryCell]) -> Notebook | None:
    released = {squeezed(cell.released) for cell in cells}
    worked = {
        own: notebook
        for notebook in copies
        if (own := tuple(c.source for c in notebook.cells if squeezed(c.source) not in released))
    }
    if len(worked) > 1:
        names = " and ".join(plain(notebook.name) for notebook in worked.values())
        raise Held(Problem(Unusable.TWO_COPIES, (names,)))
    return next(iter([*worked.values(), *copies]), None)


def _beside(notebook: Notebook, files: Files) -> dict[str, bytes]:
    folder, beside = PurePosixPath(notebook.name).parent, {}
    for name, content in files.items():
        path = PurePosixPath(name)
        inside = path.is_relative_to(folder) and ".." not in path.parts and path.suffix != ".ipynb"
        if inside and isinstance(content, bytes):
            beside[path.relative_to(folder).as_posix()] = content
    return beside


class _Sitting:
    """One notebook's run. The instructor's locked cells take the place of the student's copies."""

    def __init__(
        self, executor: Executor, tested: Tested, theirs: list[OrdinaryCell], notebook: Notebook
    ) -> None:
        self.executor, self.tested, self.theirs = executor, tested, theirs
        self.lines, self.own = [AS_UNDER_NBGRADER], list[Piece]()
        self.work: dict[str, list[Piece]] = {}
        self.reached = 0  # how many of the instructor's cells are behind us
        by_id = {cell.id: place for place, cell in enumerate(theirs) if cell.id}
        by_text = {squeezed(c.released): place for place, c in enumerate(theirs) if c.locked}
        for cell in notebook.cells:
            self._take(cell, by_id.get(cell.grade_id, by_text.get(squeezed(cell.source))))
        self._restore_up_to(len(theirs))
        self.tested.work.pieces += self.own

    def _take(self, cell: HandedCell, place: int | None) -> None:
        ours = None if place is None else self.theirs[place]
        if place is not None:
            self._restore_up_to(place)
        if not (ours and ours.locked):
            number = len(self.tested.outputs)
            self.tested.outputs[number] = []
            if cell.is_code:
                self.lines.append(Line(cell.source, cell=number, shown=True))
            if not self._is_theirs(cell):
                part = Part.CODE if cell.is_code else Part.NOTE
                self.own.append(Piece(part, cell.source, "", True, number, cell.pictures))
        if place is not None:
            self._restore_up_to(place + 1)

    def _is_theirs(self, cell: HandedCell) -> bool:
        """A hand-in's pictures were lifted out. A cell with nothing else may be the student's."""
        text = squeezed(without_pictures(cell.source))
        if cell.is_code or cell.grade_id or not re.search(r"\w", text):
            return any(squeezed(cell.source) == squeezed(c.released) for c in self.theirs)
        return any(text == squeezed(without_pictures(c.released)) for c in self.theirs)

    def _restore_up_to(self, place: int) -> None:
        for cell in self.theirs[self.reached : place]:
            if cell.locked and cell.is_code:
                self.lines.append(Line(cell.source, cell.question, shown=cell.is_test))
            if name := cell.question:
                self._close_question(name, cell.is_test)
        self.reached = max(self.reached, place)

    def _close_question(self, name: str, is_test: bool) -> None:
        """What the student wrote since the last cell with points is shown with this one."""
        for piece in self.own:
            piece.question = name
        ending = Piece(Part.CHECK if is_test else Part.WRITTEN_BOX, "", name)
        self.tested.work.pieces += [Piece(Part.PROMPT, "", name), *self.own, ending]
        self.work[name], self.own = self.own, []

    def run(self, beside: dict[str, bytes]) -> None:
        bench = Bench(self.executor, beside, skipping=False)
        reports = dict(bench.run(Program(tuple(self.lines))).reports)
        stopped = {line.code: stop for line, stop in bench.set_aside.items()}
        for line in self.lines:
            outputs = reports[line].outputs if line in reports else []
            if line.cell >= 0:
                self.tested.outputs[line.cell] = outputs
            if line.question in self.executor.key.questions:
                self._score(line.question, outputs, stopped.get(line.code))
        self.tested.work.repairs += [Repair(Repaired.STOPPED, stop=s) for s in stopped.values()]
        for cell in self.theirs:
            if cell.question and not cell.is_test:
                # A task is done anywhere, and so is an answer whose own cell was deleted.
                is_blank = not (cell.locked or self.work[cell.question] or self.own)
                verdict = Verdict(Outcome.BLANK if is_blank else Outcome.WRITTEN)
                score = 0.0 if is_blank else None
                self.tested.questions[cell.question] = entry_for(
                    verdict, score, self.work[cell.question]
                )

    def _score(self, name: str, outputs: list[Output], stop: Stop | None) -> None:
        points = self.executor.key.points[name]
        score = 0.0 if stop else _nbgraders_score(outputs, points)
        faults = [o for o in outputs if o.kind in (Output.Kind.ERROR, Output.Kind.STDERR)]
        passed = score == points and not (stop or faults)
        verdict = Verdict(Outcome.CORRECT if passed else Outcome.WRONG, score / (points or 1))
        self.tested.questions[name] = entry = entry_for(verdict, score, self.work[name])
        if stop or faults:
            entry.failure = Failure(
                on_practice=faults[0].content[:300] if faults else "", stop=stop
            )


def _nbgraders_score(outputs: list[Output], points: float) -> float:
    from nbformat import from_dict
    from nbgrader.utils import determine_grade

    about = {"nbgrader": {"grade": True, "points": points}}
    stored = list(map(notebook_output, outputs))
    try:
        score, _ = determine_grade(
            from_dict({"cell_type": "code", "metadata": about, "outputs": stored})
        )
    except ValueError:
        raise Held(Problem(Unusable.OVER_THE_POINTS, (f"{points:g}",))) from None
    return float(score or 0)
