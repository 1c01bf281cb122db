"""Finding copies. The honest class is model-written; the copies are made from it here."""

import random
import re
from collections import Counter

import pytest
import sample_class as sample
from hypothesis import given
from hypothesis import strategies as st
from support import LAB, as_bytes, cell, in_process

from statlabs.apps.grading import grade
from statlabs.apps.simulate import Simulator
from statlabs.store.gradebook import Gradebook
from statlabs.term.traits import Kind, Reading, library_names

HONEST = sample.model_written_class()
FIXED = library_names("import numpy as np\nfrom sklearn.linear_model import (\n  Ridge,\n)")


@pytest.mark.thorough
def test_nine_in_ten_copies_are_found_and_at_most_one_honest_pair(simulator):
    key, found, trials = simulator.key, Counter(), 20
    assert len(HONEST) == 60 and sample.listed_pairs(key, HONEST) == {}
    for seed in range(trials):
        copies = sample.plan_copies(key, HONEST, sample.COPIES, random.Random(seed))
        listed = sample.listed_pairs(key, sample.with_copies(HONEST, copies))
        found.update(copy.kind for copy in copies if copy.pair in listed)
        assert len(listed.keys() - {copy.pair for copy in copies}) <= 1
    assert found.total() >= 0.9 * trials * len(sample.COPIES), found


def test_blank_short_and_given_answers_are_no_evidence(simulator):
    key = simulator.key
    blank = {c.question: c.source for c in key.cells if c.role.is_answered}
    short = {"standardise": "zebra = X_train.agg(['mean']).T\nZ_new = X_new.sub(zebra).div(q)"}
    example = max((c.source for c in key.cells if c.role == "example"), key=len)
    for answers in (blank, short, key.solutions, {"pipeline-cv": example}):
        assert sample.listed_pairs(key, [*HONEST, answers, answers]) == {}


def test_a_ring_of_five_is_found_whole(simulator):
    longest = max(HONEST, key=lambda answers: len("".join(answers.values())))
    assert len(sample.listed_pairs(simulator.key, [*HONEST, *[longest] * 4])) == 10


def test_renaming_and_reformatting_leave_the_codes_traits_alone():
    plain = "fit = Ridge(alpha=1.0).fit(Z, y)\nout = np.r_[fit.intercept_, fit.coef_ / s['sd']]"
    hidden = "m=(Ridge(\n  alpha = 1,\n)\n .fit(A, b));  # mine\n\n"
    hidden += 'r = np.r_[m.intercept_,m.coef_/t["sd"]]'
    other = plain.replace("fit.coef_", "Z.coef_")
    traits = [Reading.of(code, True, FIXED).traits(Kind.CODE) for code in (plain, hidden, other)]
    assert traits[0] == traits[1] != traits[2]


@given(st.text("ab_1.e '\"#()=\n\\*²é٣", max_size=40), st.booleans())
def test_any_text_can_be_read_and_its_places_lie_within_it(text, is_code):
    reading = Reading.of(text, is_code, FIXED)
    for kind in Kind:
        places = reading.places(kind, set(reading.traits(kind)))
        assert all(0 <= start < end <= len(text) for start, end in places)


@pytest.mark.thorough
@pytest.mark.confined
def test_the_command_names_copiers_but_not_teammates_and_changes_no_mark(course):
    simulator = Simulator(course, LAB)

    def paper(answers):
        handed_in = simulator.paper("blank")
        for name, text in answers.items():
            cell(handed_in.notebook, name if name == "report" else f"{name}-answer")["source"] = (
                text
            )
        return handed_in

    longest = sorted(HONEST, key=lambda answers: -len("".join(answers.values())))
    source = longest[0] | {"effective-df": "lam_for_df = 1234.5  # <script>x</script>"}
    copy = longest[1] | sample.COPIES["all three"](source, simulator.key, random.Random(1))
    for student, answers in {"source": source, "copier": copy, "held": {}}.items():
        simulator.hand_in(student, paper(answers))
    (course.folder("submitted", "held", LAB) / f"{LAB}.ipynb").write_text("%PDF")
    for number in range(2, 8):
        simulator.hand_in(f"honest-{number}", paper(longest[number]))
    (course.root / "team.ipynb").write_bytes(as_bytes(paper(longest[8])))
    in_process(course, "collect", LAB, "team.ipynb", "--student", "ann", "--student", "bo")
    assert "statlabs grade" in in_process(course, "similar", LAB, status=1)
    grade(course, [LAB], workers=1)
    with Gradebook(course) as book:
        before = book.marks.read(LAB)
    pair, wrote, *rest = in_process(course, "similar", LAB).splitlines()
    assert re.match(r"copier source  [\d.]+  code, .*wrong values.* in .*pipeline-cv", pair)
    assert wrote.endswith("1 pair among 9 hand-ins") and rest[-1].endswith(": held")
    page = (course.out / f"{LAB}-similar.html").read_text("utf-8")
    assert "same wrong value" in page and "&lt;script&gt;" in page and "<script" not in page
    with Gradebook(course) as book:
        assert book.marks.read(LAB) == before
