"""Puts a verdict into words, as Markdown that also reads well as plain text."""

import builtins
from collections.abc import Sequence

import numpy as np

from .finding import Difference, Finding, Gap
from .inputs import decode
from .messages import code, say
from .question import Question
from .score_wording import describe_score
from .verdict import Outcome, Verdict

CONTAINERS = ("Series", "DataFrame", "ndarray", "list", "tuple", "dict")


def describe(
    question: Question, verdict: Verdict, graded: bool = False, causes: Sequence[object] = ()
) -> str:
    """With `graded`, repeats nothing that was made from the secret data, by us or the student."""
    if verdict.score:
        return describe_score(question, verdict, verdict.score, graded)
    lesson = question.lesson_of(verdict.mistake)
    match verdict.outcome:
        case Outcome.CORRECT:
            return say("verdict.correct", lesson).strip()
        case Outcome.RECORDED:
            return say("verdict.recorded")
        case Outcome.BLANK:
            return say("verdict.blank", question.variable)
        case Outcome.ERROR:
            return say("verdict.error")
        case Outcome.TYPED:
            lesson = say("verdict.typed")
        case Outcome.RULED_OUT:
            lesson = say("verdict.ruled-out", some(question.without))
    if verdict.finding:
        lesson = _explain(question, verdict.finding, graded)
        if not (causes or graded) and _is_close(verdict.finding):
            lesson = say("check.close", lesson)
    if causes:
        lesson = " ".join(map(str, causes)) + f"\n\n{lesson}"
    return say("verdict.not-right" if graded else "verdict.not-yet", lesson).strip()


def builtin_name(name: str) -> str:
    """The name if it is one of Python's own. Code can give a class any name that it likes."""
    return name if isinstance(getattr(builtins, name, None), type) else ""


def some(names: list[str]) -> str:
    """No word is used, as the list may be stored before its reader's language is known."""
    shown = ", ".join(map(code, names[:3]))
    return f"{shown}, … (+{len(names) - 3})" if len(names) > 3 else shown


def _shape(sizes: list[int]) -> str:
    if len(sizes) > 1:
        return say("check.shape-of", " × ".join(map(str, sizes)))
    return say("check.count-of", sizes[0]) if sizes and sizes[0] != 1 else say("check.one-value")


def _names(count: int) -> str:
    return say("check.one-name") if count == 1 else say("check.names", count)


def _gap(gap: Gap, subject: str) -> str:
    where = ", ".join(code(at) if isinstance(at, str) else str(at) for at in gap.where)
    if not gap.where:
        where = say("gap.whole", subject)
    elif not isinstance(gap.where[0], str):
        where = say("gap.position", where)
    if gap.expected == 0 or gap.given == 0:
        return say("gap.zero" if gap.given else "gap.not-zero", where)
    ratio = gap.given / gap.expected
    if ratio < 0:
        return say("gap.sign", where)
    if not 1e-4 < ratio < 1e4:
        amount = say("gap.far")
    elif 0.5 < ratio < 2:
        amount = say(
            "gap.percent",
            np.format_float_positional(abs(ratio - 1) * 100, 2, fractional=False, trim="-"),
        )
    else:
        amount = say("gap.times", f"{float(f'{max(ratio, 1 / ratio):.2g}'):,g}")
    text = say("gap.large" if ratio > 1 else "gap.small", where, amount)
    return say("gap.in-size", text) if gap.expected < 0 else text


def _values(finding: Finding, subject: str, graded: bool) -> str:
    how_many = {1: "one-of-the-values", finding.of: "every-value"}.get(finding.wrong, "values")
    count = say(f"check.{how_many}", subject, finding.wrong, finding.of)
    if graded:
        return f"{count}." if finding.of > 1 else say("check.value", subject)
    gaps = "; ".join(_gap(gap, subject) for gap in finding.worst)
    return f"{count}: {gaps}." if finding.of > 1 else f"{gaps}."


def _is_close(finding: Finding) -> bool:
    near = [abs(gap.given - gap.expected) < 0.005 * abs(gap.expected) for gap in finding.worst]
    return bool(near) and all(near)


def _kind(question: Question, finding: Finding, subject: str, graded: bool) -> str:
    wanted = say(f"kind.{question.value_kind if finding.call else question.kind}")
    if finding.type in CONTAINERS or (graded and not builtin_name(finding.type)):
        return say("check.contents", wanted, subject)
    return say("check.type", wanted, subject, code(finding.type))


def _arguments(question: Question, call: int) -> str:
    """A test call's arguments in brief: small ones as they are, and arrays by their size."""
    shown = []
    for value in decode(question.inputs["calls"][call - 1]):
        if np.size(value) <= 4 and np.ndim(value) <= 1:
            shown.append(np.array2string(np.asarray(value), precision=4, separator=", "))
        else:
            shown.append(f"<{_shape(list(np.shape(value)))}>")
    return ", ".join(shown)


def _explain(question: Question, finding: Finding, graded: bool) -> str:
    subject = f"`{question.variable}`"
    if finding.call:
        subject = code(
            f"{question.variable}({'…' if graded else _arguments(question, finding.call)})"
        )
    match finding.difference:
        case Difference.OPTION:
            letters = ", ".join(f'`"{letter}"`' for letter in question.options)
            return say("check.option", subject, letters)
        case Difference.KIND:
            return _kind(question, finding, subject, graded)
        case Difference.RAISED if graded:
            return say("check.raised-unseen", subject)
        case Difference.RAISED:
            return say(
                "check.raised-at" if finding.position else "check.raised",
                subject,
                code(finding.error),
                finding.position,
            )
        case Difference.DIMENSIONS:
            wanted = say(f"kind.{question.value_kind}")
            return say("check.shape", subject, wanted, _shape(finding.given_shape))
        case Difference.SHAPE if graded:
            return say("check.shape-unseen", subject)
        case Difference.SHAPE:
            shapes = _shape(finding.expected_shape), _shape(finding.given_shape)
            return say("check.shape", subject, *shapes)
        case Difference.LABELS:
            lists = {"check.labels-missing": finding.missing, "check.labels-extra": finding.extra}
            said = [say(how, some(names)) for how, names in lists.items() if names and not graded]
            return " ".join([say("check.labels", subject), *said])
        case Difference.MEMBERS if graded:
            return say("check.members-unseen", subject)
        case Difference.MEMBERS if not finding.missing:
            return say("check.members-surplus", subject, some(finding.extra))
        case Difference.MEMBERS if finding.extra:
            return say(
                "check.members-extra", subject, _names(len(finding.missing)), some(finding.extra)
            )
        case Difference.MEMBERS:
            return say("check.members", subject, _names(len(finding.missing)))
        case Difference.ORDER:
            return say("check.order", subject, finding.position)
        case Difference.NOT_FINITE:
            return say("check.not-finite", subject)
        case Difference.SPAN:
            return say("check.span", subject)
        case Difference.POINTS:
            which = "check.no-points" if finding.wrong == finding.of > 1 else "check.points"
            return say(which, finding.of, finding.wrong)
        case Difference.AXES:
            fixes = [say("check.log-scale", axis) for axis in finding.linear_axes]
            fixes += [] if finding.labelled else [say("check.label-axes")]
            return say("check.axes", say("check.and").join(fixes))
        case Difference.VALUES:
            return _values(finding, subject, graded)


def changed_inputs_note(names: list[str]) -> str:
    return "\n\n" + say("check.changed-inputs", some(names)) if names else ""
