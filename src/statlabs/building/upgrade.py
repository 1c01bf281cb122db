"""Brings a course's labs up to the installed ones, keeping whatever the instructor changed."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..model.errors import Refusal
from ..store.assignments import FILE as ASSIGNMENTS
from ..store.course import CONFIG, Course, template
from ..store.files import files_in, write_folder, write_whole
from ..store.origin import cell_digest, cell_digests, file_digest, read_origin, write_origin
from .build import build
from .compose import compose
from .master import read_master
from .release import keep_tried_copies

ROUTING = "c.ExchangeFactory."


@dataclass
class Merge:
    cells: list[Any]
    updated: int = 0
    clashes: int = 0  # cells that both sides changed; the instructor's stay
    is_ours_alone: bool = True


def merge_cells(theirs: list[Any], new: list[Any], base: dict[str, str]) -> Merge:
    """Cell by cell, by id. `base` has the digests of the cells that the course began with."""
    merge, new_by_id = Merge([]), {cell.get("id"): cell for cell in new}
    for cell in theirs:
        was, offered = base.get(cell.get("id")), new_by_id.get(cell.get("id"))
        ours_now = offered and cell_digest(offered)
        if cell_digest(cell) == was:
            merge.cells += [offered] if offered else []
            merge.updated += ours_now != was
        else:
            merge.cells.append(cell)
            merge.clashes += ours_now not in (was, cell_digest(cell))
    for position, cell in enumerate(new):
        present = [kept.get("id") for kept in merge.cells]
        if cell["id"] not in base and cell["id"] not in present:
            above = [c["id"] for c in new[:position] if c["id"] in present]
            merge.cells.insert(present.index(above[-1]) + 1 if above else 0, cell)
            merge.updated += 1
    merge.is_ours_alone = list(map(cell_digest, merge.cells)) == list(map(cell_digest, new))
    return merge


class Upgrade:
    def __init__(self, course: Course, asked_for: list[str]) -> None:
        self.course, self.new, self.origin = course, Course(template()), read_origin(course.root)
        if self.new.root == course.root:
            raise Refusal("This course is statlabs' own checkout. Upgrade it with git pull.")
        self.released = {
            lab: names for lab, names in self._released().items() if lab not in asked_for
        }
        self.asked_for = asked_for

    def _released(self) -> dict[str, list[str]]:
        """The assignments that rest on each master."""
        resting: dict[str, list[str]] = {}
        for lab in self.course.labs():
            if self.course.versions(lab) and not self.course.is_ordinary(lab):
                is_master = lab in self.course.masters()
                for master in (
                    [lab] if is_master else [m.lab for m in compose(self.course, lab).masters]
                ):
                    resting.setdefault(master, []).append(lab)
        return resting

    def run(self) -> list[str]:
        with self.course.locked():
            lines = [*self._data(), *self._settings()]
            for lab in self.new.masters():
                lines += self._lab(lab)
            write_origin(self.course.root, self.origin)
        return lines or ["The course is up to date."]

    def _data(self) -> Iterator[str]:
        in_use = {
            f"{name}.csv"
            for lab in self.released
            for name in read_master(self.course.master(lab)).data_sets
        }
        for path in sorted(self.new.data.iterdir()):
            own, name = self.course.data / path.name, f"data/{path.name}"
            was, now = self.origin.files.get(name), file_digest(path)
            if was == now or (own.exists() and file_digest(own) == now):
                self.origin.files[name] = now
            elif own.exists() and file_digest(own) != was:
                yield f"{name}: kept, as you changed it"
            elif path.name in in_use:
                yield f"{name}: kept, as a released lab uses it"
            else:
                write_whole(own, path.read_bytes())
                self.origin.files[name] = now
                yield f"{name}: updated"

    def _settings(self) -> Iterator[str]:
        if not (self.course.root / ASSIGNMENTS).exists():
            shutil.copyfile(self.new.root / ASSIGNMENTS, self.course.root / ASSIGNMENTS)
            yield f"{ASSIGNMENTS}: added"
        for name in (".gitignore", CONFIG):
            own = self.course.root / name
            text = own.read_text("utf-8") if own.exists() else ""
            offered = (self.new.root / name).read_text("utf-8").splitlines()
            if name == CONFIG:  # a course with an exchange of its own keeps it
                offered = [] if ROUTING in text else [n for n in offered if n.startswith(ROUTING)]
            if added := [line for line in offered if line and line not in text.splitlines()]:
                write_whole(own, "\n".join([text.rstrip("\n"), *added, ""]).lstrip("\n").encode())
                yield f"{name}: added {', '.join(added)}"

    def _lab(self, lab: str) -> Iterator[str]:
        path, offered = self.course.master(lab), json.loads(self.new.master(lab).read_bytes())
        base = self.origin.masters.get(lab, {})
        if base and not path.exists():
            return  # the instructor removed it
        if not base and path.parent.exists():
            yield f"{lab}: not added, as you have an assignment of that name"
            return
        try:
            theirs = json.loads(path.read_bytes()) if base else {**offered, "cells": []}
        except ValueError:
            yield f"{lab}: left as it is, as your master cannot be read"
            return
        merge = merge_cells(theirs["cells"], offered["cells"], base)
        if merge.updated and lab in self.released:
            yield (
                f"{lab}: left as it is, as {' and '.join(self.released[lab])} is released. "
                f"To take the new one: statlabs upgrade {lab}"
            )
            return
        if merge.updated:
            content = (
                json.dumps({**theirs, "cells": merge.cells}, indent=1, ensure_ascii=False) + "\n"
            ).encode()
            if not merge.is_ours_alone and (fault := self._fault_in(lab, content)):
                yield f"{lab}: left as it is, as it would not build with your changes. {fault}"
                return
            write_whole(path, content)
            yield self._report(lab, merge, is_new=not base)
        if merge.is_ours_alone and not self.course.versions(lab):
            yield from self._refresh_handout(lab)
        self.origin.masters[lab] = cell_digests(offered["cells"])

    def _report(self, lab: str, merge: Merge, is_new: bool) -> str:
        said = f"{lab}: added" if is_new else f"{lab}: {merge.updated} cells updated"
        said += "" if merge.is_ours_alone else "; your changes are kept"
        said += f", {merge.clashes} of them in cells that we changed too" if merge.clashes else ""
        return said + (". Next: statlabs release" if lab in self.asked_for else "")

    def _refresh_handout(self, lab: str) -> Iterator[str]:
        built = files_in(self.new.release(lab))
        if built and built != files_in(self.course.release(lab)):
            yield from keep_tried_copies(self.course, lab, built)
            write_folder(self.course.release(lab), built)

    def _fault_in(self, lab: str, content: bytes) -> str:
        with tempfile.TemporaryDirectory() as scratch:
            shutil.copytree(self.course.data, Path(scratch, "data"))
            folder = shutil.copytree(self.course.master(lab).parent, Path(scratch, "source", lab))
            write_whole(master := folder / f"{lab}.ipynb", content)
            try:
                build(master, lab, "", {})
            except Refusal as reason:
                return str(reason)
        return ""
