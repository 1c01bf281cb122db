"""What Formgrader's cells and pages say of a student, so that they agree with the export."""

from ..labcheck.messages import say
from ..model.standing import Standing, State
from ..model.times import show_time

# The text of a row's cells, by Formgrader's class for each.
Cells = dict[str, str]
PARTS = ("code-score", "written-score", "task-score")


def _out_of(marks: float, points: float) -> str:
    return f"{round(marks, 2):g} / {round(points, 2):g}"


def _score(standing: Standing) -> str:
    if standing.raw is None:
        return ""
    score = _out_of(standing.raw - standing.penalty, standing.points)
    score = score if standing.state.has_grade else say("formgrader.so-far", score)
    return f"{score} ({standing.lateness})" if standing.penalty else score


def _parts(standing: Standing) -> Cells:
    key = standing.key
    if not (key and standing.marks):
        return dict.fromkeys(PARTS, "")
    if key.notebooks:  # an ordinary assignment has nbgrader's own three parts
        return {}
    written = key.points.keys() - key.questions.keys()  # a teammate's marks may count here
    marks = sum(standing.marks[name].score or 0 for name in written)
    return {"written-score": _out_of(marks, sum(key.points[name] for name in written))}


def standing_cells(standing: Standing, zone: str) -> Cells:
    return _parts(standing) | {
        "score": _score(standing) or standing.state,
        "status": standing.state,
        "reason": standing.reason,
        "timestamp": show_time(standing.handed_in, zone) if standing.handed_in else "",
    }


def blank_cells(status: str, reason: str = "") -> Cells:
    return dict.fromkeys(PARTS, "") | {"score": status, "status": status, "reason": reason}


def sum_cells(found: list[Standing]) -> Cells:
    """Of one student's labs."""
    graded = [s for s in found if s.total is not None]
    score = _out_of(sum(s.total or 0 for s in graded), sum(s.points for s in graded))
    waiting = sum(standing.state.needs_a_ta for standing in found)
    parts = [score if graded else "", say("formgrader.waiting", waiting) if waiting else ""]
    return {"score": "; ".join(filter(None, parts))}


def why_marks_are_refused(standing: Standing) -> str:
    """Nothing, unless a decision has taken the place of this hand-in's marks."""
    if standing.decision.settles_a_hold or standing.state is State.EXCUSED:
        said = standing.reason + (f" ({_score(standing)})" if standing.total is not None else "")
        return say("formgrader.overruled", said)
    return ""


def notice_above_marks(standing: Standing) -> str:
    """What the marks on a student's page do not show."""
    if refused := why_marks_are_refused(standing):
        return refused
    if not standing.marks:
        return say("formgrader.not-current", standing.reason)
    notices = [say("formgrader.penalty", standing.lateness)] if standing.penalty else []
    if standing.receipt and standing.receipt.group:
        notices.append(say("formgrader.group"))
    return " ".join(notices)
