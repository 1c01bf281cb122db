"""Grades an assignment's submissions in parallel. One thread writes, a student at a time."""

from collections.abc import Callable, Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import islice

from tqdm import tqdm

from ..building.release import is_stale
from ..model.errors import Refusal
from ..model.handin import Files
from ..model.key import Key
from ..model.result import GRADER_VERSION, Result
from ..sandbox import cores
from ..store.course import Course
from ..store.definition import define
from ..store.gradebook import Gradebook
from ..store.handins import Submission, Submissions
from ..store.keys import load_key
from ..store.totals import earlier_totals, moved_since
from .grader import Graded, Grader, Presenter
from .record import Summary, save


@dataclass
class Batch:
    course: Course
    book: Gradebook  # of a course that the caller has locked
    present: Presenter
    workers: int = 0
    force: bool = False
    only: Callable[[str], bool] = lambda student: True

    def grade(self, assignments: list[str]) -> list[Summary]:
        keys = [load_key(self.course, name) for name in assignments]
        for key in keys:
            if is_stale(self.course, key):
                raise Refusal(
                    f"{key.lab} has changed since {key.assignment} was released, so its key is "
                    f"stale. Undo the edit, or run: statlabs release {key.lab}"
                )
        return [self._grade(key) for key in keys]

    def _grade(self, key: Key) -> Summary:
        course, book, name = self.course, self.book, key.assignment
        summary = Summary(name)
        students = list(filter(self.only, course.students_who_submitted(name)))
        with ExitStack() as stack:

            def start(count: int) -> Grader:
                workers = min(self.workers or cores(), count)
                return stack.enter_context(Grader(course, key, workers, self.present))

            # When there is surely work, the workers warm up while the gradebook opens.
            first_run = not any(course.folder("autograded", s, name).exists() for s in students)
            grader = start(len(students)) if students and (self.force or first_run) else None
            define(book, name, key.cells)
            before = {s: total for s, total in earlier_totals(book, name).items() if self.only(s)}
            submissions, results = Submissions(course, book, key), book.notes.read(Result, name)
            if pending := self._pending(students, submissions, results, summary):
                grader = grader or start(len(pending))
                summary.unconfined = not grader.pool.confined
                finished = _in_parallel(grader, map(submissions.read, pending))
                stack.callback(finished.close)
                for graded in tqdm(finished, name, len(pending), leave=False, disable=None):
                    save(course, book, graded, results.get(graded.submission.student), summary)
            submissions.remember()
        summary.moved = moved_since(book, name, before)
        return summary

    def _pending(
        self,
        students: list[str],
        submissions: Submissions,
        results: dict[str, Result],
        summary: Summary,
    ) -> list[str]:
        marked, pending = self.book.marks.read(summary.assignment), []
        for student in students:
            result = results.get(student)
            if self.force or result is None or result.grader < GRADER_VERSION:
                pending.append(student)
                continue
            submission = submissions.look(student)
            if submissions.is_current(submission, result) and (result.held or student in marked):
                summary.note_hold(submission, result)
                summary.unchanged += not result.held
            else:
                pending.append(student)
        return pending


def _in_parallel(
    grader: Grader, submissions: Iterator[tuple[Submission, Files]]
) -> Generator[Graded, None, None]:
    """Results as they come, but none until the key is proved. Few are in memory at once."""
    grader.prove_confinement()
    width = grader.pool.size + 1
    with ThreadPoolExecutor(width) as threads:
        try:
            proof = threads.submit(grader.prove_key)
            running = {threads.submit(grader.grade, *s) for s in islice(submissions, 2 * width)}
            proof.result()
            while running:
                done, running = wait(running, return_when=FIRST_COMPLETED)
                running |= {
                    threads.submit(grader.grade, *s) for s in islice(submissions, len(done))
                }
                yield from (future.result() for future in done)
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
            for pool in grader.pools:
                pool.runner.stop()
