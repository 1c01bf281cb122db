"""What nbgrader_config.py hands to nbgrader, so that its commands and buttons do what ours do.

nbgrader deletes a release before rebuilding it, and reads a submission, before any preprocessor
runs. The exporter class is the one setting that it builds earlier, and without swallowing errors.
So each exporter here takes over the loop of the converter that builds it.
"""

from fnmatch import fnmatchcase
from itertools import groupby
from pathlib import Path
from typing import Any

from nbconvert.exporters import NotebookExporter
from nbconvert.preprocessors import Preprocessor
from nbformat.v4 import new_markdown_cell
from nbgrader.converters import NbGraderException
from nbgrader.plugins import ExportPlugin

from ..model.errors import Refusal
from ..store.course import Course


def is_chosen(options: Any, student: str) -> bool:
    """By nbgrader's --student, or by the row whose button was pressed."""
    pattern, excluded = options.student_id or "*", options.student_id_exclude.split(",")
    return (student == pattern or fnmatchcase(student, pattern)) and student not in excluded


class Takeover(NotebookExporter):
    def __init__(self, parent: Any, **options: Any) -> None:
        super().__init__(parent=parent, **options)
        self.converter = parent
        parent.convert_notebooks = self._convert

    def _convert(self) -> None:
        names = sorted({Path(folder).name for folder in self.converter.assignments})
        try:
            self.run(Course(Path(self.converter.coursedir.root)).protected(), names)
        except (Refusal, OSError) as reason:
            self.converter.log.error("%s", reason)
            raise NbGraderException(str(reason)) from None

    def run(self, course: Course, assignments: list[str]) -> None:
        raise NotImplementedError

    def chosen(self, student: str) -> bool:
        return is_chosen(self.converter.coursedir, student)


class Release(Takeover):
    def run(self, course: Course, assignments: list[str]) -> None:
        from ..building.release import Consent, release_all

        for line in release_all(course, assignments, consent=Consent.REWORDING):
            self.converter.log.info("%s", line)


class Solution(Takeover):
    def run(self, course: Course, assignments: list[str]) -> None:
        from ..building.solution import write_solutions

        for assignment in assignments:
            for folder in write_solutions(course, assignment):
                self.converter.log.info("Wrote %s", folder)


class Grade(Takeover):
    def run(self, course: Course, assignments: list[str]) -> None:
        from .grading import grade

        run = grade(course, assignments, force=self.converter.force, only=self.chosen)
        self.converter.log.info("%s", "\n".join(run.lines()))
        waiting = {
            "Held for a TA, with no score": run.held,
            "Graded, but with answers for a TA to review": [s.student for s in run.in_review],
        }
        if said := [f"{why}: {', '.join(who)}" for why, who in waiting.items() if who]:
            raise Refusal(". ".join(said))


class Feedback(Takeover):
    def run(self, course: Course, assignments: list[str]) -> None:
        from ..pages.feedback import write_feedback

        pages = []
        for _, versions in groupby(assignments, course.lab_of):
            written = write_feedback(course, list(versions), self.chosen)
            pages += [page for _, page in written.pages]
            for standing, page in written.pages:
                self.converter.log.info("%s: %s", standing.student, page or standing.reason)
            if because := written.withheld_because:
                self.converter.log.warning("Concept answers are left out, as %s.", because)
        if not any(pages):
            raise Refusal("No feedback page was written.")


class Export(ExportPlugin):
    """Stock export writes 0 for held work, and for the version that a student did not take."""

    def export(self, gradebook: Any) -> None:
        from ..store.files import write_whole
        from ..store.gradebook import Gradebook
        from ..term.export import cautions, plain_csv
        from ..term.standing import standings

        try:
            course = Course(Path(self.parent.coursedir.root))
            names = self.assignment or [lab for lab in course.labs() if course.versions(lab)]
            with Gradebook(course) as book:
                found = [s for name in names for s in standings(course, book, str(name))]
                for note in cautions(course, book, found, penalise=True):
                    self.log.warning("%s", note)
        except Refusal as reason:
            self.parent.fail("%s", reason)
        found = [s for s in found if not self.student or s.student in map(str, self.student)]
        exported = plain_csv(found, course.settings.timezone)
        write_whole(Path(self.to or "grades.csv"), exported.text.encode())
        course.protected()
        self.log.info(
            "Wrote %s; %d rows have no grade yet", self.to or "grades.csv", len(exported.blanks)
        )


class MarkingAids(Preprocessor):
    """Adds rubrics to Formgrader's page as it is served, so no student's file ever holds one."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        if "submission_id" not in resources:
            return nb, resources
        from ..pages.formgrader import notice_above_marks
        from ..pages.render import marking_aid, marking_notice
        from ..store.keys import load_key
        from .formgrader import standings_by_student

        try:
            course = Course(Path(self.config.CourseDirectory.root))
            key = load_key(course, resources["assignment_id"])
            student = resources["student"]
            standing = standings_by_student(course.root, key.assignment, student).get(student)
        except Refusal as reason:
            self.log.warning("No rubric to show: %s", reason)
            return nb, resources
        for position, cell in reversed(list(enumerate(nb.cells))):
            if rubric := key.rubrics.get(cell.id):
                aid = marking_aid(rubric, key.solutions[cell.id], key.example_outputs)
                nb.cells.insert(position + 1, new_markdown_cell(aid))
        if standing and (notice := notice_above_marks(standing)):
            nb.cells.insert(0, new_markdown_cell(marking_notice(notice)))
        return nb, resources
