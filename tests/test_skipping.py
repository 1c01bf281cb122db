"""Leaving examples out either gives what running every cell gives, or is noticed."""

import contextlib
import random
from collections import Counter
from dataclasses import replace
from types import SimpleNamespace

from statlabs.building.footprints import Watch
from statlabs.grading.examples import needed_examples
from statlabs.model.cells import Output
from statlabs.model.key import reach
from statlabs.sandbox.job import Report, Step
from statlabs.sandbox.skipping import Skipper

LINES = [
    "{a} = [{n}]",
    "{a} = [{n}]",
    "{a} = {b}",
    "{a} = [*{b}, {n}]",
    "{a}.append({n})",
    "len({a})",
    "def grow(): {a}.append({n})",
    "grow()",
]


def line(rng):
    a, b = rng.sample("pqrst", 2)
    return rng.choice(LINES).format(a=a, b=b, n=rng.random())


def watched(sources):
    """Those that run, each with what the build sees of it."""
    names, footprints = {}, {}
    for source in sources:
        watch = Watch(source, names, {}, footprints.values())
        with contextlib.suppress(NameError):
            exec(source, names)
            footprints[source] = watch.footprint()
    every = footprints.values()
    return {s: replace(f, reads=sorted(reach(f.reads, every))) for s, f in footprints.items()}


def run(source, names):
    try:
        exec(source, names)
    except NameError as error:
        return Report([Output(Output.Kind.ERROR, f"NameError: {error}", "NameError")])
    return Report()


def answer_when_skipping(cells, footprints, needed):
    shell = SimpleNamespace(user_ns={}, displayhook=SimpleNamespace(_=""))
    skipper = Skipper(shell)
    for position, source in enumerate(cells):
        if source in footprints and position not in needed:
            if not skipper.skip(footprints[source]):
                return "noticed"
            continue
        with skipper.watching(Step(source, footprint=footprints.get(source))):
            report = run(source, shell.user_ns)
        if skipper.was_missed(report):
            return "noticed"
    return shell.user_ns.get("answer")


def test_whatever_is_left_out_the_answer_is_the_same_or_it_is_noticed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng, seen = random.Random(7), Counter()
    for _ in range(25):
        footprints = watched(f"{line(rng)}  # {number}" for number in range(16))
        for _ in range(80):
            cells, names = list(footprints), {}
            for own in [line(rng) for _ in range(rng.randrange(3))]:
                cells.insert(rng.randrange(len(cells)), own)
            cells.insert(
                rng.randrange(len(cells) // 3, len(cells) + 1), f"answer = {rng.choice('pqrst')}"
            )
            for source in cells:
                run(source, names)
            planned = needed_examples(cells, footprints, [])
            at_random = set(rng.sample(range(len(cells)), rng.randrange(len(cells))))
            for how, needed in (("planned", planned), ("at random", at_random)):
                answer = answer_when_skipping(cells, footprints, needed)
                assert answer in ("noticed", names.get("answer")), (cells, needed)
                seen[how, answer == "noticed"] += 1
            seen["left out"] += len(footprints) - len(planned)
    assert seen["planned", True] < 0.05 * seen["planned", False]
    assert seen["at random", False] > 100 and seen["left out"] > 2000


def test_an_object_that_lives_on_under_other_names_is_not_forgotten(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    footprints = watched(["p = [1]", "q = p", "p = [2]", "q.append(3)"])
    cells = ["p = [1]", "answer = p", "q = p", "p = [2]", "q.append(3)"]
    assert answer_when_skipping(cells, footprints, needed={0}) == "noticed"
