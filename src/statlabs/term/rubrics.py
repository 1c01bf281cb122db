"""The rubrics that a lab is marked by, and the items that each mark was given for."""

from ..model.decisions import Mark
from ..model.key import Key
from ..model.marking import ItemEdit, Markings, Taken
from ..model.rubric import Item, Rubric, Rubrics, Wording, read_rubric
from ..model.text import plain
from ..store.gradebook import Gradebook


def stored_rubrics(book: Gradebook, lab: str) -> Rubrics:
    return book.notes.read(Rubrics, lab).get("", Rubrics())


def authors_rubric(key: Key, question: str) -> Rubric:
    points = key.rubric_points.get(question, key.points[question])
    return read_rubric(key.rubrics.get(question, ""), points)


def edit_item(rubric: Rubric, edit: ItemEdit) -> Taken:
    if edit.id in rubric.seen:
        return Taken.REPEATED
    rubric.seen.append(edit.id)
    text = plain(edit.text).strip()
    wanted = Wording(text, edit.share if text else 0, edit.who)
    item = next((item for item in rubric.items if item.id == edit.item), None)
    if item is None:
        rubric.items.append(Item(**vars(wanted), id=edit.item, edit=edit.id))
    elif edit.base == item.edit:
        item.text, item.share, item.who = wanted.text, wanted.share, wanted.who
        item.edit, item.rivals = edit.id, []
    elif (item.text, round(item.share, 6)) != (wanted.text, round(wanted.share, 6)):
        item.rivals.append(wanted)
        return Taken.ITEM_CLASH
    return Taken.EDITED


def explain_marks(book: Gradebook, key: Key, marks: dict[str, dict[str, Mark]], only: str) -> None:
    """Add to nbgrader's marks the items that they were given for, and whether they clash."""
    rubrics = stored_rubrics(book, key.lab).questions
    for student, markings in book.notes.read(Markings, key.assignment, only).items():
        for question, marking in markings.questions.items():
            if (mark := marks.get(student, {}).get(question)) and question in key.points:
                points = key.points[question]
                mark.clashes = bool(marking.rivals)
                if given := marking.accounts_for(mark, points):
                    items = rubrics[question].among(given.items)
                    mark.earned = [(item.text, item.share * points) for item in items]
