"""Grades one submission after another on a pool of workers. It writes nothing."""

import ast
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Self

from ..labcheck.wording import describe
from ..model.cells import Output, Role
from ..model.errors import Refusal
from ..model.handin import Files
from ..model.key import Key
from ..model.names import statements
from ..model.remarks import Held, Problem, Repair, Repaired, Unusable
from ..model.result import GRADER_VERSION, Result
from ..sandbox import colab
from ..sandbox.pool import Pool
from ..store.course import Course, template
from ..store.files import files_in
from ..store.handins import Submission, digest_of
from ..store.keys import load_key
from .align import language_of
from .assess import Assessment, assess, run_as_handed_in
from .execute import Executor
from .find import find_work
from .notebooks import HandedCell, Notebook
from .ordinary import run_solutions, run_tests
from .rebuild import rebuild
from .results import outputs_of, question_results, repairs_of
from .work import Work


@dataclass
class Marked:
    """What the notebook that Formgrader shows is made from."""

    key: Key
    result: Result
    work: Work
    outputs: dict[int, list[Output]]  # by the cell's position in the hand-in
    pictures: dict[str, bytes]


Presenter = Callable[[Marked], bytes]


@dataclass
class Graded:
    submission: Submission
    result: Result
    notebook: bytes = b""
    pictures: dict[str, bytes] = field(default_factory=dict)


def _imports(key: Key) -> str:
    setup = [s for cell in key.cells if cell.role is Role.SETUP for s in statements(cell.source)]
    lines = [ast.unparse(s) for s in setup if isinstance(s, ast.Import | ast.ImportFrom)]
    return "\n".join(line for line in lines if "labcheck" not in line)


class Grader:
    def __init__(self, course: Course, key: Key, workers: int, present: Presenter) -> None:
        self.course, self.key, self.present = course, key, present
        folder, settings = course.release(key.assignment), course.settings
        if not folder.exists():
            raise Refusal(f"{folder} is missing. Run: statlabs release {key.assignment}")
        if key.notebooks:
            given = files_in(course.root / "source" / key.assignment)
            handout = {name: content for name, content in given.items() if ".ipynb" not in name}
        else:
            paths = [*folder.glob("data/*"), *folder.glob("labcheck/practice.*")]
            handout = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
        hidden = [course.root, template()]
        pool = partial(
            Pool, workers, _imports(key), settings.limits, hidden, settings.allow_unconfined
        )
        older = None if key.notebooks else colab.installed()
        self.pool, second = pool(), pool(older) if older else None
        self.pools = [self.pool, *filter(None, [second])]
        self.executor = Executor(self.pool, key, handout, settings.limits, second)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        for pool in self.pools:
            pool.runner.close()

    def prove_confinement(self) -> None:
        for pool in self.pools:
            pool.self_test(self.course.key(self.key.assignment).parent)

    def prove_key(self) -> None:
        """If the solutions fail on this machine, the fault is ours and no student should pay."""
        name = self.key.assignment
        try:
            failures = self._failed_tests() if self.key.notebooks else self._failed_solutions()
            failed = next(failures, None)
        except Held as reason:
            raise Refusal(f"The solutions of {name} fail here: {reason}.") from None
        if failed:
            raise Refusal(
                f"The solution to {failed[0]} does not earn its marks on this machine, so nothing "
                f"was graded. {failed[1]}\nInstall the library versions that "
                f"built the key, or delete release/{name} and release it again."
            )

    def _failed_solutions(self) -> Iterator[tuple[str, str]]:
        key = self.key
        cells = [
            HandedCell(True, key.solutions[c.question] if c.role is Role.ANSWER else c.source, c.id)
            for c in key.cells
            if c.role in (Role.SETUP, Role.ANSWER, Role.CHECK)
        ]
        paper = Assessment(rebuild(Notebook("solutions", cells), key), self.executor)
        run_as_handed_in(paper)
        for name, attempt in paper.attempts.items():
            if attempt.lost_marks:
                errors = [error.content for error in attempt.trial.errors(name)]
                yield name, " ".join([describe(attempt.question, attempt.verdict), *errors])

    def _failed_tests(self) -> Iterator[tuple[str, str]]:
        for name, entry in run_solutions(self.executor).questions.items():
            if entry.failure:
                cause = entry.failure.stop or entry.failure.on_practice
                yield name, f"Run confined, it gives: {cause}"

    def grade(self, submission: Submission, files: Files) -> Graded:
        result = Result(submission.basis, GRADER_VERSION, self.pool.confined)
        try:
            return self._grade(submission, files, result)
        except Held as reason:
            held = reason.problems
        except (Refusal, OSError):
            raise  # the machine is at fault, so the next student would fare no better
        except Exception as error:  # a fault of ours on one odd notebook must not stop the class
            held = [Problem(Unusable.OUR_FAULT, (f"{error!r:.200}",))]
        return Graded(submission, Result(result.basis, result.grader, result.confined, held))

    def _match_letters(self, work: Work) -> None:
        """A TA may choose another version's notebook, which lists the options in another order."""
        key, said = self.key, work.notebook.assignment
        if said in ("", key.assignment):
            return
        if not self.course.key(said).exists():
            raise Held(Problem(Unusable.OTHER_VERSION, (work.notebook.name, said, key.assignment)))
        orders = load_key(self.course, said).letters
        for name in orders.keys() | key.letters.keys():
            listed = "".join(sorted(key.letters.get(name) or orders[name]))
            theirs, ours = orders.get(name, listed), key.letters.get(name, listed)
            here = dict(zip(ours, sorted(ours), strict=True))
            there = zip(sorted(theirs), theirs, strict=True)
            work.letters[name] = {shown: here.get(option, "") for shown, option in there}
        if any(old != new for letters in work.letters.values() for old, new in letters.items()):
            work.repairs.append(Repair(Repaired.RELETTERED, (said,)))

    def _grade(self, submission: Submission, files: Files, result: Result) -> Graded:
        key, chosen = self.key, submission.decision.use
        if key.notebooks:
            tested = run_tests(self.executor, files)
            work, outputs, repairs = tested.work, tested.outputs, tested.work.repairs
            result.questions = {name: tested.questions[name] for name in key.points}
        else:
            work = find_work(
                files, key, self.executor.limits, submission.student, any_version=chosen
            )
            self._match_letters(work)
            result.language = language_of(work.notebook.cells, key)
            paper = assess(work, self.executor)
            result.questions = question_results(paper)
            outputs = outputs_of(paper)
            repairs = repairs_of(paper)
        result.digest = digest_of(files)
        result.repairs = [Repair(Repaired.CHOSEN), *repairs] if chosen else repairs
        kept = {n for entry in result.questions.values() for p in entry.work for n in p.pictures}
        candidates = [p for piece in work.own for p in piece.pictures] if kept else []
        pictures = {p.file_name: p.content for p in candidates if p.file_name in kept}
        notebook = self.present(Marked(key, result, work, outputs, pictures))
        return Graded(submission, result, notebook, pictures)
