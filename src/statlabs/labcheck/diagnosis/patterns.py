"""How wrong values relate to the right ones. This needs no code, so it always applies."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ..answer import Answer, folded
from ..cause import Cause
from ..inputs import decode
from ..kinds import compare, parts_of
from ..kinds.figures import Plot
from ..kinds.names import Names
from ..kinds.numbers import Numbers
from ..messages import code, say
from ..question import Question
from ..wording import some

# Each undoes a slip: it turns the student's values into the right ones.
RELATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "negated": np.negative,
    "squared": np.sqrt,
    "rooted": np.square,
    "inverted": np.reciprocal,
    "complements": lambda values: 1 - values,
    "logged": np.exp,
    "exponentiated": np.log,
    "log-odds": lambda values: 1 / (1 + np.exp(-values)),
    "probabilities": lambda values: np.log(values / (1 - values)),
    "percentages": lambda values: values / 100,
    "backwards": np.flip,
}


def patterns(question: Question, answer: Answer) -> list[Cause]:
    reference = question.reference
    finding = reference and compare(question, reference, answer)
    if not (reference and finding) or reference.form != answer.form:
        return []
    at = max(finding.call - 1, 0)
    sizes = sizes_in(question, at)
    with np.errstate(all="ignore"):
        match parts_of(reference)[at], parts_of(answer)[at]:
            case Numbers() as right, Numbers() as theirs:
                return list(_in_numbers(question, right, theirs, sizes))
            case Names(right_names), Names(their_names):
                return list(_in_names(folded(right_names), folded(their_names)))
            case Plot() as right_plot, Plot() as their_plot:
                return list(_in_plots(right_plot, their_plot, sizes))
    return []


def sizes_in(question: Question, call: int = 0) -> set[int]:
    calls = question.inputs.get("calls")
    given = decode(calls[call] if calls else list(question.inputs.values()))
    return {len(value) for value in given if np.ndim(value) in (1, 2)}


def _close(one: Any, other: Any) -> bool:
    slack = 1e-6 * np.max(np.abs(other), initial=0)
    return np.shape(one) == np.shape(other) and bool(np.allclose(one, other, rtol=1e-4, atol=slack))


def relation(right: np.ndarray, theirs: np.ndarray, sizes: set[int]) -> str:
    """The name of what holds between every wrong value and its right one, if anything does."""
    if right.size == 1 and float(right.flat[0]).is_integer():  # counts relate by chance
        return "off-by-one" if _close(abs(theirs - right).sum(), 1) else ""
    if found := next((name for name, undo in RELATIONS.items() if _close(undo(theirs), right)), ""):
        return found
    largest = np.argmax(np.abs(right))
    ratio = theirs.flat[largest] / right.flat[largest]
    gap = theirs.flat[largest] - right.flat[largest]
    if _close(theirs, right * ratio):
        factors = {2: "twice", 0.5: "half"}
        for n in sizes - {0, 1, 2}:
            factors |= {n: "times-n", 1 / n: "over-n", n**0.5: "root-n", n**-0.5: "root-n"}
            factors |= {(n / (n - 1)) ** power: "ddof" for power in (1, -1, 0.5, -0.5)}
        if named := [name for factor, name in factors.items() if _close(ratio, factor)]:
            return named[0]
        if np.count_nonzero(right) > 1 and ratio:
            return "same-factor"
    if _close(theirs - gap, right) and (right.size > 1 or _close(abs(gap), 1)):
        return "off-by-one" if _close(abs(gap), 1) else "same-offset"
    return (
        "shuffled" if right.size > 2 and _close(np.sort(theirs, None), np.sort(right, None)) else ""
    )


def _in_numbers(
    question: Question, right: Numbers, theirs: Numbers, sizes: set[int]
) -> Iterator[Cause]:
    wanted, values = right.array, theirs.array
    if values.shape != wanted.shape:
        yield from _in_shapes(wanted, values)
        return
    if not np.isfinite(values).all():
        return
    if not values.any():
        yield Cause("all-zero")
    elif found := relation(wanted, values, sizes):
        yield Cause(found, [say("check.all-values" if wanted.size > 1 else "check.the-value")])
    elif (labels := right.labels[-1] if right.labels else None) and question.tolerance.by_label:
        yield from _by_label(wanted, values, labels, theirs.labels[-1], sizes)
    elif wanted.ndim and len(wanted) > 2 and _close(values[1:], wanted[1:]):
        yield Cause("only-first")
    elif wanted.ndim and len(wanted) > 2 and _close(values[:-1], wanted[:-1]):
        yield Cause("only-last")
    elif (
        wanted.ndim
        and len(wanted) > 2
        and (_close(values[1:], wanted[:-1]) or _close(values[:-1], wanted[1:]))
    ):
        yield Cause("shifted")


def _by_label(
    wanted: np.ndarray,
    values: np.ndarray,
    labels: list[str],
    theirs: list[str] | None,
    sizes: set[int],
) -> Iterator[Cause]:
    if theirs and sorted(folded(theirs)) == sorted(folded(labels)):
        values = values[..., [folded(theirs).index(name) for name in folded(labels)]]
    wrong = [n for n in range(len(labels)) if not _close(values[..., n], wanted[..., n])]
    if 0 < len(wrong) < len(labels) and len(wrong) <= 3:
        yield Cause("only-these", [some([labels[n] for n in wrong])])
    for n in wrong if len(wrong) <= 3 else []:
        if found := relation(wanted[..., n], values[..., n], sizes):
            yield Cause(found, [code(labels[n])])


def _in_shapes(wanted: np.ndarray, values: np.ndarray) -> Iterator[Cause]:
    if _close(values.T, wanted):
        yield Cause("transposed-answer")
    elif values.ndim > wanted.ndim and any(
        _close(total(values), wanted) for total in (np.sum, np.mean)
    ):
        yield Cause("not-totalled")
    elif values.ndim == wanted.ndim:
        for axis in range(wanted.ndim):
            short, long = sorted((np.swapaxes(a, 0, axis) for a in (wanted, values)), key=len)
            how = "extra" if values.size > wanted.size else "lacks"
            for end, part in (("first", long[1:]), ("last", long[:-1])):
                if _close(part, short):
                    yield Cause(f"{how}-{end}")


def _in_names(right: list[str], theirs: list[str]) -> Iterator[Cause]:
    if theirs and all(name.isdigit() for name in theirs) and not any(map(str.isdigit, right)):
        yield Cause("positions")
    elif len(right) > 1 and theirs == right[::-1]:
        yield Cause("backwards", [say("check.all-values")])
    elif theirs and theirs == right[:-1]:
        yield Cause("lacks-last")
    elif theirs and theirs == right[1:]:
        yield Cause("lacks-first")
    elif len(right) > 1 and sorted(theirs) == sorted(right):
        yield Cause("shuffled", [say("check.all-values")])


def _in_plots(right: Plot, theirs: Plot, sizes: set[int]) -> Iterator[Cause]:
    wanted, drawn = (np.reshape(plot.points, (-1, 2)) for plot in (right, theirs))
    if not len(drawn):
        yield Cause("empty-axes")
        return

    def among(axis: int, other_axis: int) -> bool:
        near = np.isclose(wanted[:, axis, None], drawn[None, :2000, other_axis], rtol=1e-3)
        return bool(near.any(axis=1).all())

    if among(0, 1) and among(1, 0):
        yield Cause("axes-swapped")
    elif among(0, 0):
        found = relation(wanted[:, 1], drawn[:, 1], sizes) if drawn.shape == wanted.shape else ""
        yield Cause(found, [say("check.the-heights")]) if found else Cause("heights")
    elif among(1, 1):
        found = relation(wanted[:, 0], drawn[:, 0], sizes) if drawn.shape == wanted.shape else ""
        yield Cause("positions-on-x")
        yield from [Cause(found, [say("check.the-positions")])] if found else []
