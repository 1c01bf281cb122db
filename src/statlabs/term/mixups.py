"""Refuses the wrong download or sheet before anything is stored, as it would replace right work."""

from collections.abc import Iterable

from ..lms.platform import Bundle, Lab, Platform, Row
from ..lms.platforms import Sheet
from ..model.errors import Refusal
from ..model.lms import Lms
from ..model.people import Directory, IdKind, Student
from ..model.text import folded, letters
from ..store.course import Course
from .filing import assignments_named_in
from .roster import shown_id

SAMPLE = 9  # hand-ins that are opened, to see which lab a download is for


def refuse_another_lab(course: Course, lab: str, bundles: list[Bundle]) -> None:
    """One student's wrong notebook is no mix-up: it is filed, and grading holds it."""
    sample = [assignments_named_in(course, {**bundle.read()}) for bundle in bundles[:SAMPLE]]
    others = [
        said[0]
        for said in sample
        if said and not any(f"{name}-".startswith(f"{lab}-") for name in said)
    ]
    if len(others) > max(1, len(sample) / 2):
        raise Refusal(f"These are hand-ins for {others[0]}, not for {lab}.")


def refuse_another_sheet(
    sheet: Sheet, platform: Platform, bundles: list[Bundle], known: Iterable[Student]
) -> None:
    people = [row.person for row in sheet.rows]
    if platform.lms is Lms.PLAIN:
        return
    if sheet.platform.lms is not platform.lms:
        people += known  # an earlier sheet may have had the LMS's ids
    elif not any(each.lab for person in people for each in person.ids):
        return  # it is the whole course's, and not one assignment's
    directory, ids = Directory(people), [each for bundle in bundles for each in bundle.ids]
    has_a_group = any(letters(bundle.origin.label) in sheet.groups for bundle in bundles)
    if not (has_a_group or any(i.kind is IdKind.ANONYMOUS or directory.holders(i) for i in ids)):
        raise Refusal(
            f"Nobody in this download is on {sheet.table.path}. Give {platform.sheet_name}, for "
            f"the same assignment. If the files are not {platform.lms.title()}'s, add "
            "--format plain."
        )


def refuse_another_worksheet(sheet: Sheet, lab: str, known: Iterable[Student]) -> None:
    """A worksheet has no title, but Moodle numbers the students afresh for each assignment."""
    theirs = {each for row in sheet.rows for each in row.person.ids if each.lab}
    ours = {each for student in known for each in student.ids if each.lab}
    numbers = {each.value for each in theirs}
    if theirs and not theirs & ours and any(i.lab == lab or i.value in numbers for i in ours):
        raise Refusal(
            f"{sheet.table.path} is the worksheet of another assignment than the one collected "
            f"for {lab}. Download that one's, or if you do mean this one, name its --column."
        )


def assigned_version(lab: Lab, row: Row | None) -> str:
    if not (row and row.version):
        return ""
    for version in lab.versions:
        if folded(version) in (folded(row.version), folded(f"{lab.name}-{row.version}")):
            return version
    raise Refusal(
        f"The roster gives {shown_id(row.person)} version {row.version!r}, which is not released."
    )
