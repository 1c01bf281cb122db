import random

import pytest
from damage import damage
from support import LAB, scores, standing_of

from statlabs.apps.grading import grade
from statlabs.apps.simulate import Simulator


@pytest.mark.confined
@pytest.mark.parametrize(
    "seeds",
    [
        range(12),
        pytest.param(range(12, 60), marks=pytest.mark.thorough),
        pytest.param(range(60, 660), marks=pytest.mark.slow),
    ],
)
def test_damage_gives_the_deserved_score_or_rarely_a_hold(course, seeds):
    simulator, papers, harms = Simulator(course, LAB), {}, {}
    for seed in seeds:
        rng, student = random.Random(seed), f"seed-{seed}"
        papers[student] = simulator.random_paper(rng)
        harms[student] = damage(papers[student].notebook, rng)
        simulator.hand_in(student, papers[student])
    (summary,) = grade(course, [LAB]).summaries
    wrong = {
        student: (harms[student], scores(standing).items() - papers[student].planned.items())
        for student, standing in standing_of(course).items()
        if student not in summary.held and scores(standing) != papers[student].planned
    }
    assert wrong == {}
    assert len(summary.held) <= len(seeds) / 50
