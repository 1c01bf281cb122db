"""Reads assignments.toml."""

import math
import re
import tomllib
from dataclasses import fields
from pathlib import Path

from ..model.assignment import Assignment
from ..model.errors import Refusal

FILE = "assignments.toml"
NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,60}")
SETTINGS = [setting.name for setting in fields(Assignment) if setting.name != "name"]


def table_fault(name: str, problem: str) -> Refusal:
    return Refusal(f"{FILE}, [{name}]: {problem}")


def read_assignments(path: Path) -> dict[str, Assignment]:
    if not path.exists():
        return {}
    try:
        tables = tomllib.loads(path.read_text("utf-8-sig"))
    except UnicodeDecodeError:
        raise Refusal(f"{FILE} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        advice = 'Text takes plain quotes, as in questions = "core", and true is in small letters.'
        raise Refusal(f"{FILE} cannot be read: {error}. {advice}") from None
    return {name: _read_table(name, table) for name, table in tables.items()}


def _read_table(name: str, table: object) -> Assignment:
    from .codec import decode

    if not isinstance(table, dict):
        raise Refusal(f"{FILE}: put {name} under a heading that names an assignment: [05-ridge].")
    if not NAME.fullmatch(name):
        raise table_fault(name, "name an assignment with letters, digits, - and _.")
    if unknown := table.keys() - SETTINGS:
        raise table_fault(name, f"{unknown.pop()} is not a setting. Use {', '.join(SETTINGS)}.")
    try:
        assignment = decode({**table, "name": name}, Assignment)
    except ValueError as error:
        forms = 'questions is "core" or a list, skip is a list, points is { "id" = 4 }'
        forms += ", and weight is a number such as 2.5"
        raise table_fault(name, f"{error}. Here {forms}.") from None
    if assignment.exam and assignment.self_study:
        raise table_fault(name, "an exam cannot be for self-study. Keep one of the two.")
    if not all(0 <= points < math.inf for points in assignment.points.values()):
        raise table_fault(name, "points are numbers from 0 up.")
    if not 0 <= assignment.term_weight < math.inf:
        raise table_fault(name, "a weight is a number from 0 up.")
    return assignment
