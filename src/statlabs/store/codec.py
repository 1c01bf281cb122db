"""Typed records to JSON and back. Python's own parser reads the text, as answers may hold NaN."""

import json
from typing import Any, TypeVar

import msgspec

from ..labcheck.answer import Answer
from ..labcheck.stored import read_answer

Record = TypeVar("Record")


def _answer(kind: type, stored: Any) -> Answer:
    return read_answer(stored)


def decode(stored: object, kind: type[Record]) -> Record:
    return msgspec.convert(stored, kind, dec_hook=_answer)


def encode(record: object) -> str:
    return json.dumps(msgspec.to_builtins(record))
