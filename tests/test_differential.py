"""The grader agrees with a real kernel, whatever the student's habits."""

import shutil

import pytest
from differential import credits_in_a_kernel, disagreements, messy_notebook
from support import LAB, PROJECTS, ROOT, standing_of

from statlabs.apps.grading import grade
from statlabs.apps.simulate import Simulator
from statlabs.store.course import Course

LABS = [name for name in Course(ROOT).labs() if name not in PROJECTS]
SAMPLES = [
    pytest.param(LAB, range(3), id="sample"),
    *(pytest.param(lab, range(3, 5), id=lab, marks=pytest.mark.thorough) for lab in LABS),
    *(pytest.param(lab, range(5, 47), id=f"{lab}-many", marks=pytest.mark.slow) for lab in LABS),
]


@pytest.mark.confined
@pytest.mark.parametrize(("lab", "seeds"), SAMPLES)
def test_the_grader_agrees_with_a_real_kernel(release_of, tmp_path, lab, seeds):
    course = Course(shutil.copytree(release_of(lab).root, tmp_path / "course"))
    simulator, expected, habits = Simulator(course, lab), {}, {}
    for seed in seeds:
        student, paper = f"seed-{seed}", simulator.paper()
        paper.notebook, habits[student] = messy_notebook(simulator, seed)
        expected[student] = credits_in_a_kernel(simulator, paper.notebook, seed % 4 == 0)
        simulator.hand_in(student, paper)
    grade(course, [lab], workers=1)
    found = standing_of(course, lab)
    apart = {student: disagreements(found[student], expected[student]) for student in expected}
    assert {s: (habits[s], difference) for s, difference in apart.items() if difference} == {}
