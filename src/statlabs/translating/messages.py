"""The package's own sentences that students read."""

from functools import lru_cache

from ..labcheck.messages import catalogue
from ..store.course import Course
from .catalogue import Translator
from .paragraphs import needs_translating

FOR_STUDENTS = """
    verdict kind check gap lab explore summary cause rehearsal
    score sign claim interval returns allowed loss
    handout outcome failure limit repair problem standing late feedback decided site
"""


@lru_cache(maxsize=4)
def translated_messages(course: Course, language: str) -> dict[str, str]:
    if not language:
        return {}
    translate = Translator(course, language)
    return {text: translate(text) for text in student_messages()}


def student_messages() -> list[str]:
    texts = (text for table in FOR_STUDENTS.split() for text in catalogue()[table].values())
    return list(filter(needs_translating, texts))
