"""The course in Traditional Chinese: its catalogues, its handouts, and a class of two languages."""

import json
import random
import re
import zipfile

import nbformat
import pytest
from glossary import departures, unglossed
from nbclient import NotebookClient
from small_lab import change, small_course
from support import (
    LAB,
    ROOT,
    cell,
    configure,
    contents,
    declare,
    in_process,
    replace_in_master,
    scores,
    scratch_course,
    standing_of,
    text,
)  # fmt: skip

from statlabs.apps.grading import grade
from statlabs.apps.simulate import Simulator
from statlabs.building.master import read_master
from statlabs.building.options import letters_in, shuffled_letters
from statlabs.building.release import for_the_exchange, release_all
from statlabs.building.translated import texts_to_translate
from statlabs.model.cells import Role
from statlabs.model.text import CHINESE, numbers_in
from statlabs.pages.feedback import write_feedback
from statlabs.store.course import Course
from statlabs.store.keys import load_key
from statlabs.translating.catalogue import MESSAGES, finished, path_of, read
from statlabs.translating.faithful import faults
from statlabs.translating.messages import student_messages
from statlabs.translating.paragraphs import by_paragraph

ZH = "zh-TW"
SENTENCE = re.compile(r"(?:\b[a-z]+ ){5}")  # of English, as a gloss or a menu is shorter
together = pytest.mark.xdist_group("translation")


@pytest.mark.parametrize("name", [MESSAGES, *Course(ROOT).masters()])
def test_nothing_is_missing_stale_unfaithful_or_off_the_glossary(name):
    master = None if name == MESSAGES else read_master(Course(ROOT).master(name))
    wanted = texts_to_translate(master) if master else student_messages()
    entries = finished(read(path_of(ROOT, ZH, name)))
    assert entries.keys() == set(wanted), f"run: statlabs translate --language {ZH}"
    found = [(pair[0], f) for pair in entries.items() for f in (*faults(*pair), *departures(*pair))]
    if master:
        prose = "\n".join(cell.source for cell in master.cells if cell.role is Role.TEXT)
        found += unglossed([(s, entries[s]) for s in wanted if s in prose and len(s.split()) > 7])
    assert found == []


@pytest.mark.parametrize(
    ("translation", "fault"),
    [
        ("`r` 為0.983，即 $r_1$。<!-- End -->", None),
        ("`r` 為0.938，即 $r_1$。<!-- End -->", "it lacks 0.983"),
        ("r 為0.983，即 $r_1$。<!-- End -->", "it lacks `r`"),
        ("`r` 為0.983，即 $r_2$。<!-- End -->", "it lacks $r_1$"),
        ("`r` 為0.983，即 $r_1$。", "it lacks <!-- End -->"),
        ("`r` 為0.983，即 $r_1$ {0}。<!-- End -->", "it adds {0}"),
        ("**注意：**此 `r` 為0.983，即 $r_1$。<!-- End -->", "**注意：** needs a space"),
    ],
)
def test_a_translation_keeps_formulas_names_numbers_and_markers(translation, fault):
    found = list(faults("`r` is 0.983, or $r_1$.<!-- End -->", translation))
    assert found[0].startswith(fault) if fault else found == []


def test_numbers_are_found_in_chinese():
    assert numbers_in("相關係數為0.983，共1,000筆") == {"0.983", "1000"}


@pytest.mark.parametrize("seed", range(20))
def test_cutting_into_paragraphs_loses_nothing_and_splits_no_block(seed):
    rng = random.Random(seed)
    words = ["Some words", "- an item\n- another", "```py\na\n\nb\n```", "$$a\n\nb$$", "中文"]
    source = "".join(rng.choice(words) + rng.choice([" ", "\n\n", "\n \n\n"]) for _ in range(12))
    seen = []
    assert by_paragraph(source, lambda part: seen.append(part) or part) == source
    assert all(part.count("```") % 2 == part.count("$$") % 2 == 0 for part in seen)


@pytest.mark.parametrize("option", ["以上皆是", "a 和 b 都對", "同選項 c"])
def test_chinese_options_that_speak_of_each_other_keep_their_order(option):
    prompt = f"- **a.** 一\n- **b.** 二\n- **c.** 三\n- **d.** {option}"
    assert {shuffled_letters(prompt, "", str(seed)) for seed in range(9)} == {letters_in(prompt)}


@pytest.mark.thorough
def test_an_instructor_can_write_a_question_in_chinese(tmp_path):
    change(course := small_course(tmp_path), "### Question: Miles per pony", "### 問題：馬力與油耗")
    release_all(course, ["cars"], language=ZH)
    key = load_key(course, "cars")
    assert key.translations[ZH][key.titles["mpg-slope"]] == "問題 1. 馬力與油耗"


def unzipped(course, stem):
    with zipfile.ZipFile(course.out / f"{stem}.zip") as archive:
        return {name.partition("/")[2]: archive.read(name) for name in archive.namelist()}


@together
def test_it_is_the_same_assignment_in_other_words(course):
    digest = load_key(course, LAB).digest
    assert "In English" not in in_process(course, "release", LAB, "--language", "zh_tw")
    ours, theirs = unzipped(course, LAB), unzipped(course, f"{LAB}.{ZH}")
    differing = {name for name in theirs if theirs[name] != ours.get(name)}
    assert differing == {f"{LAB}.ipynb", "README.md", "labcheck/translation.json"}
    books = [json.loads(files[f"{LAB}.ipynb"])["cells"] for files in (ours, theirs)]
    for english, chinese in zip(*books, strict=True):
        if english["cell_type"] == "code" or "nbgrader" in english["metadata"]:
            assert english == chinese
        else:
            assert not SENTENCE.search(text(chinese)), text(chinese)
    assert load_key(course, LAB).digest == digest

    assert for_the_exchange(course, LAB)["README.md"] == ours["README.md"]
    configure(course, language=ZH)
    assert for_the_exchange(Course(course.root), LAB)["README.md"] == theirs["README.md"]


@together
@pytest.mark.thorough
@pytest.mark.confined
def test_checks_and_feedback_speak_each_students_language(course, tmp_path):
    release_all(course, [LAB], language=ZH)
    simulator = Simulator(course, LAB)
    mistake = simulator.key.questions["standardise"].mistakes[-1]
    paper = simulator.paper(standardise=mistake.name, units="blank", report="blank")
    simulator.hand_in("english", paper)
    theirs = json.loads((course.out / f"{LAB}.{ZH}.ipynb").read_bytes())
    for answered in (c for c in paper.notebook["cells"] if c["id"].endswith("-answer")):
        cell(theirs, answered["id"])["source"] = answered["source"]
    paper.notebook = theirs
    simulator.hand_in("chinese", paper)
    (summary,) = grade(course, [LAB]).summaries
    found = standing_of(course, auto_only=False)
    assert scores(found["chinese"]) == scores(found["english"]) and not summary.repaired
    assert scores(found["chinese"])["report"] == 0  # no prose is taken for the student's own

    pages = write_feedback(course, [LAB], reveal=True).pages
    chinese, english = (path.read_text("utf-8") for _, path in pages)
    lesson = simulator.key.translations[ZH][mistake.message]
    prose = re.sub(r"<(style|pre|math)\b.*?</\1>|<[^>]+>", " ", chinese, flags=re.S)
    assert lesson[:8] in chinese and not SENTENCE.search(prose) and not CHINESE.search(english)

    (alone := tmp_path / "alone").mkdir()
    notebook = nbformat.reads(json.dumps(theirs), 4)
    NotebookClient(notebook, resources={"metadata": {"path": alone}}).execute()
    said = {c.id: c.outputs[0].get("data", {}) for c in notebook.cells if c.get("outputs")}
    assert lesson in said["standardise"]["text/markdown"]
    assert "問題 1." in said["summary"]["text/markdown"]


@together
@pytest.mark.thorough
def test_an_edited_paragraph_falls_back_to_english_until_it_is_translated(course):
    release_all(course, [LAB], language=ZH)
    replace_in_master(course, "Ridge regression charges for that.", "Ridge makes that dear.")
    said = in_process(course, "release", LAB)
    assert said.count("In English for zh-TW") == 1 and "Ridge makes that dear." in said
    assert "Ridge makes that dear." in unzipped(course, f"{LAB}.{ZH}")[f"{LAB}.ipynb"].decode()

    assert f"{LAB}.po: 1 to translate" in in_process(course, "translate", LAB, "--language", ZH)
    path = path_of(course.root, ZH, LAB)
    above, _, below = path.read_text("utf-8").rpartition('msgstr ""')
    path.write_text(f'{above}msgstr "脊迴歸讓這種做法變得昂貴。"{below}', "utf-8-sig")
    assert "In English" not in in_process(course, "release", LAB)
    assert "變得昂貴" in (course.out / f"{LAB}.{ZH}.ipynb").read_text("utf-8")


@pytest.mark.thorough
def test_a_translated_exam_holds_no_hint_or_explanation(tmp_path):
    table = '[midterm]\nquestions = ["ridge/effective-df", "ridge/units"]\nexam = true'
    course = declare(scratch_course(tmp_path), table)
    assert "In English" not in "".join(release_all(course, ["midterm"], language=ZH))
    key, files = load_key(course, "midterm"), unzipped(course, f"midterm.{ZH}")
    secrets = [key.questions["effective-df"].hints[0], *key.questions["units"].options.values()]
    secrets += [key.translations[ZH][secret] for secret in secrets]
    shipped = json.loads(files["labcheck/translation.json"])
    assert not {*shipped, *shipped.values()} & set(secrets)
    assert not any(ZH in name for name in contents(course.release("midterm")))
