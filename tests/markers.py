"""Sample TAs with a split file, who send back what its page would."""

import json
import re
from itertools import count

from support import LAB, in_process
from ta import collect, grade_as_stated, work

from statlabs.store.gradebook import Gradebook

NUMBERS = count()


def hand_in(course, texts):
    """Each sample student has 10 automatic marks, and this written answer."""
    files = {f"{student}.ipynb": work(10, text) for student, text in texts.items()}
    collect(course, files, "--replace", "all")
    grade_as_stated(course)


def start_of(path):
    return json.loads(re.search(r'id="start"[^>]*>(.*?)</script>', path.read_text("utf-8"))[1])


def in_nbgrader(course, student, question="report", assignment=LAB):
    """The score, comment and flag, as nbgrader's own API has them."""
    with Gradebook(course) as book:
        place = assignment, assignment, student
        grade = book.nbgrader.find_grade(question, *place)
        box = question if grade.cell.cell_type == "markdown" else f"{question}-answer"
        comment = book.nbgrader.find_comment(box, *place).manual_comment
        return grade.score, comment, grade.needs_manual_grade


class Laptop:
    def __init__(self, course, who, lab=LAB):
        in_process(course, "mark", lab, "--split", 1, "--names", status=None)
        self.course, self.who, self.lab, self.marks, self.edits = course, who, lab, [], []
        self.question = start_of(course.out / f"{lab}-marking-1.html")["sheet"]["questions"][-1]
        self.answers = {answer["name"]: answer for answer in self.question["answers"]}

    def state(self, student):
        return self.question["marks"]["states"][self.answers[student]["paper"]]

    def _change(self, base):
        change = {"id": str(next(NUMBERS)), "who": self.who, "when": "2027-03-02T09:00:00+08:00"}
        return change | {"question": self.question["id"], "base": base}

    def give(self, student, items="", **more):
        seen = {name: self.answers[student][name] for name in ("paper", "text", "auto")}
        own = [given["id"] for given in self.marks if given["paper"] == seen["paper"]]
        change = self._change(own[-1] if own else self.state(student)["token"])
        points = {"items": list(items), "typed": None, "extra": None, "comment": ""}
        self.marks.append(change | seen | points | more)
        return self

    def edit(self, item, text, worth):
        shown = {shown["item"]["id"]: shown["item"] for shown in self.question["marks"]["items"]}
        change = self._change(shown[item]["edit"] if item in shown else "")
        self.edits.append(
            change | {"item": item, "text": text, "share": worth / self.question["points"]}
        )
        return self

    def save(self):
        sent = {"format": 1, "lab": self.lab, "edits": self.edits, "marks": self.marks}
        (path := self.course.root / f"{self.who}.json").write_text(json.dumps(sent))
        return path

    def send(self, status=None):
        return in_process(self.course, "mark", self.lab, "--import", self.save(), status=status)
