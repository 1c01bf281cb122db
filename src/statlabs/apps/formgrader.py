"""Makes Formgrader show what the export holds.

nbgrader's tables have no place for a settled total, an excuse or a hold, and its scores leave out
penalties. So each row that Formgrader serves gains `shown`, which a script puts in its cells.
"""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import resources
from pathlib import Path
from typing import Any

from ..labcheck.messages import say
from ..model.errors import Refusal
from ..model.standing import Standing, State
from ..pages.formgrader import Cells, blank_cells, standing_cells, sum_cells, why_marks_are_refused
from ..store.course import Course
from ..store.gradebook import Gradebook
from ..term.standing import on_version, standings

Row = dict[str, Any]  # nbgrader's own JSON


def standings_by_student(root: Path, assignment: str, only: str = "") -> dict[str, Standing]:
    """On one version, which is what Formgrader calls an assignment."""
    course = Course(root)
    with Gradebook(course) as book:
        return {s.student: s for s in on_version(course, book, assignment, only)}


def _only(rows: list[Row], column: str) -> str:
    """One student's page need not wait for the whole class's standings."""
    return rows[0][column] if len(rows) == 1 else ""


def _name_cells(row: Row, student: str, cell: str) -> Cells:
    return {cell: ", ".join(filter(None, (row["last_name"], row["first_name"]))) or student}


class _AsExported:
    """Stands in front of nbgrader's API, for Formgrader's requests alone."""

    def __init__(self, api: Any) -> None:
        self.api, self.root = api, Path(api.coursedir.root)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.api, name)

    def _amended(self, assignment: str, rows: list[Row]) -> list[Row]:
        try:
            zone = Course(self.root).settings.timezone
            found = standings_by_student(self.root, assignment, _only(rows, "student"))
        except Refusal as reason:
            unknown = blank_cells(say("formgrader.unknown"), str(reason))
            return [row | {"shown": unknown} for row in rows]
        for row in rows:
            standing = found.get(row["student"])
            row["shown"] = standing_cells(standing, zone) if standing else blank_cells("")
            row["shown"] |= _name_cells(row, row["student"], "student-name")
            row["needs_manual_grade"] = bool(standing and _waits_for_marks(standing))
        return rows

    def get_submissions(self, assignment: str) -> list[Row]:
        return self._amended(assignment, self.api.get_submissions(assignment))

    def get_submission(self, assignment: str, student: str) -> Row | None:
        row = self.api.get_submission(assignment, student)
        return row and self._amended(assignment, [row])[0]

    def get_notebook_submissions(self, assignment: str, notebook: str) -> list[Row]:
        return self._amended(assignment, self.api.get_notebook_submissions(assignment, notebook))

    def get_student_notebook_submissions(self, student: str, assignment: str) -> list[Row]:
        rows = self.api.get_student_notebook_submissions(student, assignment)
        return self._amended(assignment, rows)

    def get_student_submissions(self, student: str) -> list[Row]:
        rows = filter(None, self.api.get_student_submissions(student))
        return [self._amended(row["name"], [row])[0] for row in rows]

    def get_notebooks(self, assignment: str) -> list[Row]:
        rows: list[Row] = self.api.get_notebooks(assignment)
        with suppress(Refusal):  # the next page says why
            waits = any(map(_waits_for_marks, standings_by_student(self.root, assignment).values()))
            rows = [row | {"needs_manual_grade": waits} for row in rows]
        return rows

    def _with_sums(self, rows: list[Row]) -> list[Row]:
        by_student, unknown = defaultdict(list), {}
        try:
            with Gradebook(course := Course(self.root)) as book:
                for lab in filter(course.versions, course.labs()):
                    for standing in standings(course, book, lab, only=_only(rows, "id")):
                        by_student[standing.student].append(standing)
        except Refusal as reason:
            unknown = blank_cells(say("formgrader.unknown"), str(reason))
        for row in rows:
            row["shown"] = unknown or sum_cells(by_student[row["id"]])
            row["shown"] = row["shown"] | _name_cells(row, row["id"], "name")
            row["shown"]["email"] = row["email"] or ""
        return rows

    def get_students(self) -> list[Row]:
        return self._with_sums(self.api.get_students())

    def get_student(self, student: str) -> Row | None:
        row = self.api.get_student(student)
        return row and self._with_sums([row])[0]


def _waits_for_marks(standing: Standing) -> bool:
    return standing.state in (State.UNMARKED, State.REVIEW)


def _save_if_it_counts(handler: Any, save: Callable[..., None], find: str, row_id: str) -> None:
    from nbgrader.api import MissingEntry

    refused = ""
    if handler.current_user:  # otherwise nbgrader turns the request away
        with suppress(MissingEntry, Refusal):
            handed = getattr(handler.gradebook, find)(row_id).assignment
            found = standings_by_student(
                Path(handler.coursedir.root), handed.name, handed.student_id
            )
            standing = found.get(handed.student_id)
            refused = why_marks_are_refused(standing) if standing else ""
    if refused:
        handler.set_status(409)
        handler.write({"refused": refused})
    else:
        save(handler, row_id)


def _without_a_traceback(capture_log: Callable[[Any], Row], app: Any) -> Row:
    """A refusal or a hold is news for the TA, and is already in the log."""
    from nbgrader.converters import NbGraderException
    from nbgrader.exchange import ExchangeError

    start, outcome = app.start, Row()

    def noting_refusals() -> None:
        try:
            start()
        except (NbGraderException, ExchangeError) as reason:
            outcome.update(success=False, log=str(reason))

    app.start = noting_refusals
    result = capture_log(app)
    return result | outcome | ({"log": result["log"]} if "log" in result else {})


def _is_ours(configured: Any) -> bool:
    """Formgrader can also be pointed at another course."""
    return "statlabs" in str(configured.config.Autograde.get("exporter_class"))


def agree_with_the_export() -> None:
    from nbgrader.apps import api
    from nbgrader.converters import GenerateFeedback
    from nbgrader.server_extensions.formgrader import apihandlers, base

    script = (
        resources.files("statlabs.pages").joinpath("templates/formgrader.js").read_text("utf-8")
    )
    stock_api, write = base.BaseHandler.api.fget, base.BaseHandler.write

    def write_with_the_script(handler: Any, content: Any) -> None:
        if isinstance(content, str) and not isinstance(handler, base.BaseApiHandler):
            content = content.replace("</head>", f"<script>{script}</script></head>", 1)
        write(handler, content)

    def front(handler: Any) -> Any:
        stock = stock_api(handler)
        return _AsExported(stock) if _is_ours(stock) else stock

    def find_work(converter: Any, find: Any = GenerateFeedback.init_notebooks) -> None:
        """nbgrader looks for a graded notebook, which a hold that was settled does not have."""
        if _is_ours(converter):
            converter.assignments = {converter.coursedir.assignment_id: []}
        else:
            find(converter)

    def guard(kind: Any, find: str) -> None:
        save = kind.put
        kind.put = lambda handler, row_id: _save_if_it_counts(handler, save, find, row_id)

    base.BaseHandler.write = write_with_the_script
    base.BaseApiHandler.api = property(front)
    GenerateFeedback.init_notebooks = find_work
    guard(apihandlers.GradeHandler, "find_grade_by_id")
    guard(apihandlers.CommentHandler, "find_comment_by_id")
    api.capture_log = partial(_without_a_traceback, api.capture_log)
