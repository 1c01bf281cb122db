"""An assignment in another language. Only its words differ, so it has the same key and marks."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace

from ..labcheck.messages import TRANSLATION, speaking
from ..labcheck.question import Question
from ..model.cells import Role
from ..model.errors import Refusal
from ..model.key import Draw, Key
from ..model.rubric import read_rubric
from ..store.course import Course
from ..translating.catalogue import Translator
from ..translating.messages import student_messages, translated_messages
from ..translating.paragraphs import by_paragraph, needs_translating
from .blocks import MasterCell, VariantKind
from .checker import readme
from .compose import Composition
from .handout import blank_notebook, public_form
from .layout import STATED_TIME, TIME_GOES_HERE, model_answer, student_cells, total_minutes
from .master import Master

RUNG = re.compile(r'\(\s*"([^"\n]+)",\s*[01][\d.]*,')  # as in ("a line", 0.5, fit_line)
Translate = Callable[[str], str]


def _translated_cell(cell: MasterCell, translate: Translate) -> MasterCell:
    if not cell.role.is_prose:
        return cell
    if cell.role is not Role.PROMPT:
        text = STATED_TIME.sub(TIME_GOES_HERE, cell.source)
        return replace(cell, source=by_paragraph(text, translate))
    heading, _, body = cell.source.partition("\n")
    heading = by_paragraph(cell.title, translate).join(heading.rsplit(cell.title or "\n", 1))
    return replace(cell, source=f"{heading}\n{by_paragraph(body, translate)}")


def translated_master(master: Master, translate: Translate, wanted: Collection[str]) -> Master:
    """`wanted` has the ids of questions, and "" for the prose around them."""
    cells = {
        cell.number: _translated_cell(cell, translate) if cell.question in wanted else cell
        for cell in master.cells
    }
    blocks = [
        replace(block, prompt=cells[block.prompt.number], answer=cells[block.answer.number])
        for block in master.blocks
    ]
    return replace(master, cells=list(cells.values()), blocks=blocks)


def texts_of(questions: Iterable[Question]) -> Iterator[str]:
    """What checks, hints and feedback quote from these."""
    for question in questions:
        texts = [*question.hints, *question.options.values()]
        texts += [text for known in question.mistakes for text in (known.name, known.message)]
        texts += [rung.name for rung in question.scoring.ladder] if question.scoring else []
        yield from filter(needs_translating, texts)


def translate_key(
    course: Course, composition: Composition, key: Key, language: str
) -> tuple[dict[str, str], dict[str, str]]:
    """The translation of each of the key's texts; and those left in English, with the cause."""
    translate = Translator(course, language, [master.lab for master in composition.masters])
    masters = {}
    for master in composition.masters:
        wanted = [pick.block.id for pick in composition.picks if pick.master is master]
        wanted += [""] if composition.lab else []
        masters[master.lab] = translated_master(master, translate, wanted)
    blocks = {(lab, block.id): block for lab, master in masters.items() for block in master.blocks}
    picks = [
        replace(pick, master=masters[pick.master.lab], block=blocks[pick.master.lab, pick.block.id])
        for pick in composition.picks
    ]
    lab = composition.lab and masters[composition.lab.lab]
    theirs = replace(composition, picks=picks, lab=lab)
    minutes = total_minutes(composition, student_cells(composition))
    with speaking({text: translate(text) for text in student_messages()}):
        cells = {cell.id: cell.source for cell in student_cells(theirs, minutes)}
        words = {key.titles[pick.id]: pick.title for pick in picks}
    words |= {key.solutions[pick.id]: model_answer(theirs, pick) for pick in picks}
    words |= {cell.source: cells.get(cell.id, cell.source) for cell in key.cells}
    items = [item for rubric in key.rubrics.values() for item in _items(rubric)]
    for text in [*texts_of(key.instances[Draw.PRACTICE]), *filter(needs_translating, items)]:
        words[text] = translate(text)
    return {text: new for text, new in words.items() if new != text}, translate.gaps


def _items(rubric: str) -> list[str]:
    """Feedback lists those that an answer earned."""
    return [item.text for item in read_rubric(rubric, points=1).items]


def texts_to_translate(master: Master) -> list[str]:
    """All that students can be shown of a lab, in its order. Nothing is run."""
    texts: list[str] = []

    def note(text: str) -> str:
        texts.append(text)
        return text

    last_cells = {(block.check or block.answer).number: block for block in master.blocks}
    for cell in master.cells:
        _translated_cell(cell, note)
        if block := last_cells.get(cell.number):
            declared = block.declared
            texts += [*declared.hints, *declared.reasons.values(), *_items(declared.rubric)]
            texts += RUNG.findall(block.declaration.source)
            known = [
                variant for variant in block.variants if variant.kind is not VariantKind.ALTERNATIVE
            ]
            texts += [text for variant in known for text in (variant.name, variant.message)]
    return list(filter(needs_translating, dict.fromkeys(texts)))


def translated_files(
    course: Course, key: Key, files: dict[str, bytes], language: str
) -> dict[str, bytes]:
    """A handout's files in a language of its key. They say no more than the English ones do."""
    if not language or key.notebooks:
        return files
    if language not in key.translations:
        raise Refusal(f"Run: statlabs release {key.assignment} --language {language}")
    assignment, known = course.assignment(key.lab), key.translations[language]
    public = [public_form(question, assignment) for question in key.instances[Draw.PRACTICE]]
    messages = translated_messages(course, language)
    words = {text: known.get(text, text) for text in (*key.titles.values(), *texts_of(public))}
    with speaking(messages):
        instructions = readme(key)
    return files | {
        f"{key.assignment}.ipynb": blank_notebook(key, language),
        "README.md": instructions,
        f"labcheck/{TRANSLATION}": json.dumps(messages | words, ensure_ascii=False).encode(),
    }
