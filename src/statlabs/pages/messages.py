"""What a graded question's result says to the student and the marker."""

from ..labcheck.messages import code, say, translated
from ..labcheck.wording import changed_inputs_note, describe
from ..model.key import Key
from ..model.result import Failure, QuestionResult
from ..model.text import plain

MISSING_FILES = ("FileNotFoundError", "PermissionError")


def _failure(failure: Failure) -> str:
    if failure.stop:
        return say("failure.limit", failure.stop)
    if failure.on_practice:
        said = say("failure.stopped", code(failure.on_practice))
    else:
        what = code(failure.error) if failure.error else say("failure.an-error")
        said = say("failure.stopped-unseen", what)
    return f"{said} {say('failure.own-files')}" if failure.error in MISSING_FILES else said


def message(key: Key, name: str, entry: QuestionResult) -> str:
    """As Markdown, with nothing in it that was made from the secret data."""
    if entry.as_recorded:
        return entry.as_recorded
    if name not in key.questions:
        return "" if entry.score is None else say("verdict.unwritten")
    text = describe(key.questions[name], entry.verdict, graded=True, causes=entry.causes)
    if entry.failure:
        text += " " + _failure(entry.failure)
    return plain(text + changed_inputs_note(entry.changed_inputs))


def headline(entry: QuestionResult) -> str:
    is_an_option = entry.chosen and entry.verdict.mistake
    mistake = (
        say("outcome.option", entry.chosen) if is_an_option else translated(entry.verdict.mistake)
    )
    return say(f"outcome.{entry.outcome}", mistake)
