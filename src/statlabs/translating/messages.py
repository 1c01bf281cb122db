"""The package's own sentences that students read."""

from ..labcheck.messages import catalogue
from .paragraphs import needs_translating

FOR_STUDENTS = """
    verdict kind check gap lab explore summary cause rehearsal
    handout outcome failure limit repair problem late feedback decided
"""


def student_messages() -> list[str]:
    texts = (text for table in FOR_STUDENTS.split() for text in catalogue()[table].values())
    return list(filter(needs_translating, texts))
