"""Reads what a running submission reports, trusting none of it."""

import json
from dataclasses import dataclass, field
from typing import Any, BinaryIO

import msgspec

from ..labcheck.answer import Answer
from ..labcheck.kinds import FORMS
from ..model.cells import Output
from ..model.remarks import Limit
from ..model.text import plain
from .job import Event, Report

MOST_BYTES = 48_000_000


def untrusted_answer(kind: type, stored: Any) -> Answer:
    """Raises ValueError unless the data have the layout that the checker gives an answer."""
    form = stored.get("form") if isinstance(stored, dict) else None
    if not isinstance(form, str) or form not in FORMS:
        raise ValueError("not an answer")
    answer = msgspec.convert(stored, FORMS[form], dec_hook=untrusted_answer)
    if not answer.is_sound():
        raise ValueError("its parts do not fit")
    return answer


@dataclass
class Run:
    """What one attempt at a list of steps gave. Steps are known by their position."""

    reports: dict[int, Report] = field(default_factory=dict)
    step: int = -1  # the latest to start
    done: bool = False
    strays: bool = False
    missed_an_example: bool = False
    stopped: Limit | None = None
    fault: str = ""
    seconds: float = 0.0
    killed_from_outside: bool = False

    def read(self, events: BinaryIO, steps: int) -> None:
        while line := events.readline(MOST_BYTES):
            if events.tell() >= MOST_BYTES:
                self.stopped = Limit.OUTPUT
                return
            if not line.endswith(b"\n"):
                events.seek(-len(line), 1)
                return
            if line == b"\n":
                continue
            try:
                event = msgspec.convert(json.loads(line), Event, dec_hook=untrusted_answer)
            except (ValueError, RecursionError):
                continue
            self._take(event, steps)

    def _take(self, event: Event, steps: int) -> None:
        if event.started is not None and self.step < event.started < steps:
            self.step, self.strays = event.started, False
        if event.report and event.finished == self.step >= 0:
            event.report.outputs = list(filter(None, map(_inert, event.report.outputs[:100])))
            self.reports[self.step] = event.report
        self.strays |= event.strays
        self.missed_an_example |= event.missed_an_example
        self.done |= event.done
        self.stopped = self.stopped or event.exceeded
        self.fault = event.fault or self.fault


def _inert(output: Output) -> Output | None:
    if output.kind is Output.Kind.PNG:
        return output if output.is_a_fit_picture else None
    return Output(output.kind, plain(output.content), plain(output.error))
