"""The package's own sentences that students read."""

from collections import ChainMap
from collections.abc import Mapping
from functools import lru_cache

from ..labcheck.messages import catalogue
from ..model.key import Key
from ..store.course import Course
from .catalogue import Translator
from .paragraphs import needs_translating

FOR_STUDENTS = """
    verdict kind check gap lab explore summary cause rehearsal
    score sign claim interval returns allowed loss
    handout readme outcome failure limit repair problem standing late feedback decided site
"""


@lru_cache(maxsize=4)
def translated_messages(course: Course, language: str) -> dict[str, str]:
    if not language:
        return {}
    translate = Translator(course, language)
    return {text: translate(text) for text in student_messages()}


def words_for(course: Course, key: Key, language: str) -> Mapping[str, str]:
    """All that a reader of this language can be told about an assignment."""
    if language not in key.translations:
        return {}
    return ChainMap(key.translations[language], translated_messages(course, language))


def student_messages() -> list[str]:
    texts = (text for table in FOR_STUDENTS.split() for text in catalogue()[table].values())
    return list(filter(needs_translating, texts))
