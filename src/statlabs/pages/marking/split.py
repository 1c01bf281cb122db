"""Shares out what waits among self-contained pages, and reads the marks that come back."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from ...model.errors import Refusal
from ...model.marking import Changes
from ...store.codec import decode
from ...store.course import Course
from ...term.desk import Slot
from ...term.standing import changing
from ..passages import data_address
from .page import marking_page, store_name
from .records import Answer, Heading, Question, Sheet, Start
from .sheet import Gatherer

FORMAT = 1  # of the files that TAs send back


@dataclass
class Part:
    page: bytes
    headings: list[Heading]


def split(course: Course, name: str, count: int, names: bool) -> list[Part]:
    """Runs of equal length, so that a TA has few questions and like answers stay together."""

    def address(slot: Slot, file_name: str) -> str:
        path = course.picture(slot.student, slot.key.assignment, file_name)
        return data_address(file_name, path.read_bytes()) if path.exists() else ""

    with changing(course, []) as book:
        gatherer = Gatherer(course, book, name, address)
        desk, titles = gatherer.desk, {h.id: h.title for h in gatherer.headings() if h.waiting}
        questions = [gatherer.question(question, waiting_only=True) for question in titles]
        for question in titles:
            desk.keep_rubric(question, desk.rubric(question))
    waiting = [(question.id, answer) for question in questions for answer in question.answers]
    count, parts = min(count, len(waiting)), []
    for number in range(count):
        run = waiting[number * len(waiting) // count : (number + 1) * len(waiting) // count]
        shares = [(q, [answer for of, answer in run if of == q.id]) for q in questions]
        own = [_cut(question, answers, names) for question, answers in shares if answers]
        headings = [Heading(q.id, titles[q.id], len(q.answers)) for q in own]
        start = Start(desk.lab, store_name(course, desk.lab), format=FORMAT)
        start.file_name = f"{course.full_name(name)}-marks-{number + 1}.json"
        start.sheet = Sheet(headings, own)
        parts.append(Part(marking_page(start), headings))
    return parts


def _cut(question: Question, answers: list[Answer], names: bool) -> Question:
    states = {answer.paper: question.marks.states[answer.paper] for answer in answers}
    return replace(
        question,
        versions={answer.version: question.versions[answer.version] for answer in answers},
        answers=answers if names else [replace(answer, name="") for answer in answers],
        marks=replace(question.marks, states=states),
    )


def read_changes(path: Path, lab: str) -> Changes:
    how = "Send the file that the page's “Save marks to send” button downloads."
    try:
        stored = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise Refusal(f"{path} is not a whole file of marks ({error}). {how}") from None
    match stored:
        case {"format": int(number)} if number > FORMAT:
            raise Refusal(f"{path} was written by a newer statlabs. Upgrade to read it.")
        case {"format": int(), "lab": str(other)} if other != lab:
            raise Refusal(f"{path} has marks for {other}, not {lab}.")
    try:
        return decode(stored, Changes)
    except msgspec.ValidationError as error:
        raise Refusal(f"{path} is not a file of marks ({error}). {how}") from None
