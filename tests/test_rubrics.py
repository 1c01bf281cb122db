"""A rubric's text as items with worths."""

import ast
import json
from textwrap import dedent

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT, text

from statlabs.model.rubric import read_rubric


def worths(source, points=4):
    return [(item.text, item.share * points) for item in read_rubric(source, points).items]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("One point for each:\n\n- a\n  b\n- c", [("a b", 1), ("c", 1)]),
        ("One point for each:\r\n- a  \r\n\r\n- b\r\n", [("a", 1), ("b", 1)]),
        ("Half a point for each of\nthese:\n\n1. a\n2. b", [("a", 0.5), ("b", 0.5)]),
        (
            "2 points for each:\n* a\n* (1 point) b\n* (−.5 points) c",
            [("a", 2), ("b", 1), ("c", -0.5)],
        ),
        ("## Method\n- (3 points) a\n## Style\n- (1 point) b", [("a", 3), ("b", 1)]),
        ("One point for each:\n\n- a\n\nCommon errors:\n\n- b", [("a", 1)]),
        ("Look for:\n\n- a\n- b", []),
        ("Take off one point for each:\n\n- a", []),
        ("- 2 points lie far from the line\n- (2) a", []),
        ("", []),
    ],
)
def test_only_a_stated_worth_makes_an_item(source, expected):
    assert worths(source) == expected


def test_what_follows_an_items_first_paragraph_is_for_markers():
    rubric = read_rubric("One point for each:\n- a\n  - also b\n- c\n\n  Not d.\n\nBe kind.", 2)
    assert [(item.text, item.aside) for item in rubric.items] == [
        ("a", "- also b"),
        ("c", "Not d."),
    ]
    assert rubric.guide == "One point for each:\n\nBe kind."


@given(
    st.lists(
        st.sampled_from(
            ["One point for each:", "- w", "- (2 points) w", "  w", "  - w", "w", "", "# w"]
        )
    )
)
def test_no_word_of_a_rubric_is_lost(lines):
    source = "\n".join(line.replace("w", f"word{n}.") for n, line in enumerate(lines))
    rubric = read_rubric(source, 3)
    shown = rubric.guide + "".join(item.text + item.aside for item in rubric.items)
    assert all(shown.count(f"word{n}.") == line.count("w") for n, line in enumerate(lines))


@pytest.mark.parametrize(
    "master", sorted(ROOT.glob("source/*/*.ipynb")), ids=lambda path: path.stem
)
def test_each_masters_items_add_up_to_its_points(master):
    cells = json.loads(master.read_bytes())["cells"]
    for place, stored in enumerate(cells):
        if stored["cell_type"] == "code" and "lab.rubric(" in text(stored):
            calls = (n for n in ast.walk(ast.parse(text(stored))) if isinstance(n, ast.Call))
            call = next(n for n in calls if ast.unparse(n.func) == "lab.rubric")
            about = (c["metadata"].get("nbgrader", {}) for c in cells[place:])
            points = next(found["points"] for found in about if found.get("grade"))
            items = worths(dedent(ast.literal_eval(call.args[1])).strip(), points)
            assert sum(max(worth, 0) for _, worth in items) == pytest.approx(points)
