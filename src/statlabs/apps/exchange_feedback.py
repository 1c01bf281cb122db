"""Puts feedback into nbgrader's exchange as the marks stand now, and says whom it cannot reach."""

from pathlib import Path

from nbgrader.exchange.default import ExchangeReleaseFeedback

from ..model.errors import Refusal
from ..model.handin import SECRET
from ..store.course import Course


class ReleaseFeedback(ExchangeReleaseFeedback):
    def copy_files(self) -> None:
        excluded = self.coursedir.student_id_exclude
        try:
            unreached = self._refresh(Course(Path(self.coursedir.root)))
        except Refusal as reason:
            self.fail(str(reason))
        try:
            self.coursedir.student_id_exclude = ",".join([excluded, *unreached])
            super().copy_files()
        finally:
            self.coursedir.student_id_exclude = excluded

    def _refresh(self, course: Course) -> list[str]:
        """Writes each page again. Returns those for whom there is nothing to release."""
        from ..pages.feedback import refresh_feedback
        from .plugin import is_chosen

        name = self.coursedir.assignment_id
        chosen = [s for s in course.students_who_submitted(name) if is_chosen(self.coursedir, s)]
        sent = [s for s in chosen if (course.folder("submitted", s, name) / SECRET).exists()]
        written = refresh_feedback(course, name, sent)
        with_a_page = {standing.student for standing, page in written.pages if page}
        reasons = {s.student: s.reason for s, page in written.pages if not page}
        for student in chosen:
            if student not in sent:
                self.log.warning("Not for %s, who did not hand in through the exchange.", student)
            elif student not in with_a_page:
                why = reasons.get(student, "there is no page; generate feedback first")
                self.log.warning("Not for %s: %s.", student, why)
        if not with_a_page:
            raise Refusal(f"No feedback was released for {name}.")
        if because := written.withheld_because:
            self.log.warning("Concept answers are left out, as %s.", because)
        folders = course.root.glob(f"feedback/*/{name}")
        return [folder.parent.name for folder in folders if folder.parent.name not in with_a_page]
