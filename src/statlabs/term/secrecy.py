"""Whether anyone can still hand a lab in, and so could use the concept questions' answers."""

from ..model.decisions import Extension
from ..model.times import now, show_time
from ..store.course import Course
from ..store.gradebook import Gradebook


def still_open(course: Course, book: Gradebook, lab: str) -> str:
    """What is open, in words for the TA; nothing once all has closed."""
    zone = course.settings.timezone
    ends = {f"{s}'s extension": note.until for s, note in book.notes.read(Extension, lab).items()}
    for version in course.versions(lab):
        if due := book.due(version):
            granted = book.granted_extensions(version).items()
            ends = {f"{student}'s extension": due + extra for student, extra in granted} | ends
            ends[version] = due
        elif course.version_of(version) and not course.students_who_submitted(version):
            return f"{version} has no due date, and nobody has handed it in yet"
    last = max(ends, key=ends.__getitem__, default="")
    return f"{last} runs until {show_time(ends[last], zone)}" if last and ends[last] > now() else ""
