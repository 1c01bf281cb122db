"""Lists a concept question's options in another order, so that letters cannot be passed on."""

import random
import re
from dataclasses import replace

from ..labcheck.answer import Answer
from ..labcheck.kinds.names import Names
from ..labcheck.question import Question

OPTION = re.compile(r"^([-*] \*\*)([a-z])(\.\*\* .*(?:\n[ \t]+\S.*)*)", re.M)
LEANS_ON_ITS_PLACE = re.compile(
    r"\b(of the|options?|answers?) (above|below)\b|\b(options?|answers?) \W*[a-z]\b(?! [a-z]{2})"
    r"|\b[a-z]\W* (and|or|nor) \W*[b-f]\W*$|(?<!\w)\([a-f]\)"
    r"|(以上|以下|上述|上列|下列)\S{0,4}[皆都均]|(選項|答案)\W*[a-f]\b"
    r"|\b[a-f]\W*[和與或及、]\W*[b-f]\b|（[a-f]）",
    re.I | re.M | re.A,
)


def letters_in(prompt: str) -> str:
    return "".join(option[2] for option in OPTION.finditer(prompt))


def option_texts(prompt: str) -> dict[str, str]:
    """By letter."""
    options = OPTION.finditer(prompt)
    return {option[2]: " ".join(option[3].removeprefix(".**").split()) for option in options}


def shuffled_letters(prompt: str, declaration: str, seed: str) -> str:
    """The master's letters in a new order; or as they are, if an option speaks of another."""
    letters = list(letters_in(prompt))
    texts = "\n".join([*(option[3] for option in OPTION.finditer(prompt)), declaration])
    if not LEANS_ON_ITS_PLACE.search(texts):
        random.Random(seed).shuffle(letters)
    return "".join(letters)


def options_in(prompt: str, reasons: dict[str, str]) -> dict[str, tuple[str, str]]:
    """Each letter's text and explanation."""
    return {
        option[2]: (option[3], reasons.get(option[2], "")) for option in OPTION.finditer(prompt)
    }


def kept_letters(
    shown: dict[str, tuple[str, str]], now: dict[str, tuple[str, str]], order: str
) -> str:
    """The master's letters, in the order that leaves each option where a class has it.

    An option is known by its text or else its explanation. Failing both, `order` says what it was.
    """
    was = dict(zip(shown, order or shown, strict=False))
    found: dict[str, str] = {}
    for part in (0, 1):
        by_words = {words[part]: letter for letter, words in now.items() if words[part]}
        for place, words in shown.items():
            if (letter := by_words.get(words[part])) and letter not in found.values():
                found.setdefault(place, letter)
    for place, letter in was.items():
        if letter in now and letter not in found.values():
            found.setdefault(place, letter)
    others = iter([letter for letter in now if letter not in found.values()])
    return "".join([*(found.get(place) or next(others, "") for place in shown), *others])


def _new_letters(order: str) -> dict[str, str]:
    return dict(zip(order, sorted(order), strict=True))


def reordered_prompt(prompt: str, order: str) -> str:
    texts = {option[2]: option[3] for option in OPTION.finditer(prompt)}
    shown = {new: texts[old] for old, new in _new_letters(order).items()}
    return (
        OPTION.sub(lambda option: option[1] + option[2] + shown[option[2]], prompt)
        if order
        else prompt
    )


def relettered_code(code: str, order: str) -> str:
    new = _new_letters(order)
    return (
        re.sub(r"""(["'])([a-z])\1""", lambda found: f'"{new.get(found[2], found[2])}"', code)
        if order
        else code
    )


def relettered(question: Question, order: str) -> Question:
    new = _new_letters(order)

    def moved(answer: Answer) -> Answer:
        return (
            Names([new.get(name, name) for name in answer.names])
            if isinstance(answer, Names)
            else answer
        )

    if not (order and question.reference):
        return question
    return replace(
        question,
        options=dict(sorted((new.get(old, old), text) for old, text in question.options.items())),
        reference=moved(question.reference),
        mistakes=[replace(known, answer=moved(known.answer)) for known in question.mistakes],
        public_answers=list(map(moved, question.public_answers)),
    )
