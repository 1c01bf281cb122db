"""A question's marks as they are now. It reads no folder, so a page can ask every few seconds."""

from ...term.desk import Desk, Slot
from ..markup import to_html
from .records import Marks, ShownItem, State


def state_of(slot: Slot) -> State:
    mark, marking = slot.mark, slot.marking
    counted = marking.accounts_for(mark, slot.points)
    state = State(
        slot.state,
        "",
        mark.manual,
        mark.extra,
        mark.comment,
        counted.items if counted else [],
        marking.given,
        bool(slot.in_force),
        marking.rivals,
        marking.seen,
    )
    if marking.rivals:
        state.waits = "clash"
    elif mark.awaits_a_second_look or (mark.needs_marking and slot.in_force):
        state.waits = "changed"
    elif mark.score is None:
        state.waits = "unmarked" if slot.is_written else "review"
    return state


def marks_of(desk: Desk, question: str) -> Marks:
    rubric = desk.rubric(question)
    return Marks(
        [ShownItem(item, to_html(item.text), to_html(item.aside)) for item in rubric.items],
        {paper: state_of(slot) for paper, slot in desk.slots[question].items()},
        rubric.seen,
    )
