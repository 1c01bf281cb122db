"""Whom a file's name names, where students chose the names themselves."""

import re

from ..model.people import Directory, Id, IdKind, Student
from .columns import words
from .platform import Lab

ENDING = re.compile(r"( ?\(\d+\))?(\.ipynb.*|\.[A-Za-z][A-Za-z0-9]{0,4})$", re.I)
HOMEWORK = re.compile(r"(?:HW|lab|homework|assignment)[ _-]?\d+[ _-]+([^_]+)(_.*)?", re.I)
NAMELESS = {"untitled", "final", "copy", "of", "notebook", "submission", "solution", "lab", "hw"}
WORD = re.compile(r"[^\s_,()\[\]+&-]+")
LONGEST_NAME = 6  # words
SHORTEST_ID = 3  # a shorter word among others is as likely a count, as in final_2


def stem_of(file_name: str) -> str:
    return ENDING.sub("", file_name)


def _without_the_lab(stem: str, lab: Lab) -> str:
    names = sorted({lab.name, *lab.versions, *lab.notebooks}, key=len, reverse=True)
    pattern = rf"(?<![^\W_])(?:{'|'.join(map(re.escape, names))})(?:-\d\b)?(?![^\W_])"
    return re.sub(pattern, " ", stem, flags=re.I).strip(" _-")


def id_in(stem: str, lab: Lab) -> str:
    """With no roster to ask: the id that the name is, if it can be one."""
    rest = _without_the_lab(stem, lab)
    if homework := HOMEWORK.fullmatch(rest):
        rest = homework[1]
    elif rest != stem and not re.search(r"\d", rest):
        return ""  # what goes with the lab's name is a person's name, or a word such as "fixed"
    own = words(rest) - words(f"{lab.name} {lab.title}") - NAMELESS
    is_nameless = own != words(rest) and all(word.isdigit() and len(word) < 3 for word in own)
    return "" if re.search(r"\s", rest) or (is_nameless and not rest.isdigit()) else rest


def students_in(stem: str, lab: Lab, roster: Directory) -> list[Student]:
    """Everyone whom it could name, by an id or by their whole name."""
    if found := roster.holders(Id(IdKind.PLAIN, stem)):
        return found
    rest = _without_the_lab(stem, lab)
    homework = HOMEWORK.fullmatch(rest)
    in_the_ids_place = (homework[1] if homework else None, rest if rest != stem else None)
    mentions = []
    parts, start = list(WORD.finditer(rest)), 0
    while start < len(parts):
        for end in reversed(range(start, min(start + LONGEST_NAME, len(parts)))):
            text = rest[parts[start].start() : parts[end].end()]
            could_be_an_id = len(text) >= SHORTEST_ID or text in in_the_ids_place
            found = roster.holders(Id(IdKind.PLAIN, text)) if could_be_an_id else []
            if found := found or roster.called(text):
                mentions.append(found)
                start = end
                break
        start += 1
    everyone = list(dict.fromkeys(student for mention in mentions for student in mention))
    agreed = [student for student in everyone if all(student in found for found in mentions)]
    return agreed or everyone
