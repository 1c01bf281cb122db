"""A course folder: its settings, its labs and where everything lives."""

import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum, auto
from functools import cached_property
from importlib import metadata
from pathlib import Path

from ..model.assignment import Assignment
from ..model.errors import Refusal
from .assignments import FILE as ASSIGNMENTS
from .assignments import read_assignments
from .config import as_nbgrader_sees, gradebook_url, read_config
from .files import write_whole
from .origin import origin_of, write_origin
from .privacy import close_course, keep_group_writable
from .settings import read_settings

CONFIG = "nbgrader_config.py"
TEMPLATE_PARTS = ("source", "data", "release", CONFIG, ASSIGNMENTS, ".gitignore")
TRANSLATIONS = "translations"
LOCK = ".statlabs.lock"
POINTER = "version.ipynb"


class Source(Enum):
    """What a folder in source/ is."""

    MASTER = auto()
    POINTER = auto()  # Formgrader lists an assignment only if source/ has a folder for it
    ORDINARY = auto()


def _source_kind(folder: Path) -> Source:
    notebooks = {path.name: path for path in folder.glob("*.ipynb")}
    own = notebooks.get(f"{folder.name}.ipynb")
    # A master that is cut short or misnamed must never be released as an ordinary notebook.
    if any(
        b"statlabs.author" in path.read_bytes() for path in ([own] if own else notebooks.values())
    ):
        return Source.MASTER
    if notebooks.keys() == {POINTER} and b'"statlabs"' in notebooks[POINTER].read_bytes():
        return Source.POINTER
    return Source.ORDINARY


def meant_by(name: str, labs: list[str]) -> str:
    unnumbered = [lab for lab in labs if re.sub(r"^\d+-", "", lab).casefold() == name.casefold()]
    similar = unnumbered or [lab for lab in labs if name.casefold() in lab.casefold()]
    if len(similar) != 1:
        raise Refusal(f"Which lab is {name!r}? Choose from: {', '.join(similar or labs)}.")
    return similar[0]


class Course:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        own = read_config(self.root / CONFIG)
        self.settings = read_settings(own)
        config = as_nbgrader_sees(own)
        self.id: str = config.CourseDirectory.get("course_id", "default_course")
        self.db_url = gradebook_url(self.root, own, config)
        self.exchange_zone: str = config.Exchange.get("timezone", "UTC")
        exchange = config.Exchange.get("root")
        self.outbound = Path(self.root, exchange, self.id, "outbound") if exchange else None
        self._exchange = Path(self.root, exchange).resolve() if exchange else None
        self._groupshared = bool(config.CourseDirectory.get("groupshared", False))
        self.data = self.root / "data"
        self.out = self.root / "out"

    @classmethod
    def here(cls) -> "Course":
        for folder in (Path.cwd(), *Path.cwd().parents):
            if (folder / CONFIG).exists():
                return cls(folder).protected()
        raise Refusal(
            f"There is no {CONFIG} here. Go to a course folder, or run statlabs init DIR."
        )

    def protected(self) -> "Course":
        """This course, closed to other accounts; with `groupshared`, to all but its group."""
        close_course(self.root, self._exchange, self._groupshared)
        if self._groupshared:
            gradebook = self.root / "gradebook.db"
            is_beside = self.db_url == f"sqlite:///{gradebook}"
            keep_group_writable([self.root / LOCK, *([gradebook] if is_beside else [])])
        return self

    @cached_property
    def declared(self) -> dict[str, Assignment]:
        return read_assignments(self.root / ASSIGNMENTS)

    def assignment(self, lab: str) -> Assignment:
        return self.declared.get(lab, Assignment(lab))

    @cached_property
    def _sources(self) -> dict[str, Source]:
        folders = {path.parent for path in self.root.glob("source/[!.]*/*.ipynb")}
        return {folder.name: _source_kind(folder) for folder in folders}

    def masters(self) -> list[str]:
        return sorted(name for name, kind in self._sources.items() if kind is Source.MASTER)

    def is_ordinary(self, name: str) -> bool:
        """Whether this is a plain nbgrader assignment, which no master or table of ours makes."""
        return self._sources.get(name) is Source.ORDINARY

    def labs(self) -> list[str]:
        """All that can be handed out, versions aside: labs, exams and ordinary assignments."""
        return sorted({*self.masters(), *self.declared, *filter(self.is_ordinary, self._sources)})

    def lab_of(self, name: str) -> str:
        """The lab meant by a lab's name, a version's name or an unambiguous part of one."""
        labs = self.labs()
        if name in labs:
            return name
        if owners := [
            lab for lab in labs if name.startswith(f"{lab}-") and not self.is_ordinary(lab)
        ]:
            return max(owners, key=len)
        return meant_by(name, labs)

    def versions(self, lab: str) -> list[str]:
        """The assignments of a lab that have been released here or handed in."""
        names = {path.stem.removesuffix(".json") for path in self.root.glob(f"keys/{lab}*.json.gz")}
        names |= {name for student in self._students() for name in os.listdir(student)}
        return sorted(n for n in names if f"{n}-".startswith(f"{lab}-") and self.lab_of(n) == lab)

    def version_of(self, name: str) -> str:
        """B for 05-ridge-B, and nothing for a name that means the lab itself."""
        prefix = f"{self.lab_of(name)}-"
        return name.removeprefix(prefix) if name.startswith(prefix) else ""

    def full_name(self, name: str) -> str:
        return name if self.version_of(name) else self.lab_of(name)

    def assignments(self, name: str) -> list[str]:
        """Every version of the lab named, or just the version named."""
        if self.version_of(name):
            return [name]
        return self.versions(lab := self.lab_of(name)) or [lab]

    def master(self, lab: str) -> Path:
        return self.root / "source" / lab / f"{lab}.ipynb"

    def release(self, assignment: str) -> Path:
        return self.root / "release" / assignment

    def key(self, assignment: str) -> Path:
        return self.root / "keys" / f"{assignment}.json.gz"

    def folder(self, stage: str, student: str, assignment: str) -> Path:
        """A student's folder under submitted, settled, autograded or feedback."""
        return self.root.joinpath(stage, student, assignment)

    def graded_notebook(self, student: str, assignment: str) -> Path:
        return self.folder("autograded", student, assignment) / f"{assignment}.ipynb"

    def picture(self, student: str, assignment: str, file_name: str) -> Path:
        return self.folder("autograded", student, assignment) / "pictures" / file_name

    def students_who_submitted(self, assignment: str, only: str = "") -> list[str]:
        students = [entry for entry in self._students() if only in ("", entry.name)]
        return sorted(s.name for s in students if os.path.exists(os.path.join(s, assignment)))

    def _students(self) -> list[os.DirEntry[str]]:
        """Their folders in submitted/. A term lists them hundreds of times, and glob is slow."""
        if not (submitted := self.root / "submitted").is_dir():
            return []
        return [entry for entry in os.scandir(submitted) if entry.name[0] != "." and entry.is_dir()]

    def secret(self) -> str:
        path = self.root / "keys" / "secret"
        if not path.exists():
            write_whole(path, secrets.token_hex(32).encode(), 0o660)
        return path.read_text().strip()

    @contextmanager
    def locked(self) -> Iterator[None]:
        from filelock import FileLock, Timeout

        self.protected()
        lock = FileLock(self.root / LOCK, timeout=2)  # a mark being saved
        try:
            lock.acquire()
        except Timeout:
            raise Refusal("Another command is changing this course. Wait for it to end.") from None
        try:
            yield
        finally:
            lock.release()
            self.protected()


def template() -> Path:
    """The course that came with this package: a wheel's shared data, or the checkout."""
    for file in metadata.files("statlabs") or []:
        if file.name == CONFIG and not (checkout() / CONFIG).exists():
            return Path(file.locate()).resolve().parent
    return checkout()


def checkout() -> Path:
    return Path(__file__).resolve().parents[3]


def new_course(root: Path) -> Course:
    if root.exists() and any(root.iterdir()):
        raise Refusal(f"{root} is not empty. Name a new folder.")
    root.mkdir(0o700, parents=True, exist_ok=True)
    origin, litter = template(), shutil.ignore_patterns(".*", "__pycache__")
    for part in TEMPLATE_PARTS:
        if (origin / part).is_dir():
            shutil.copytree(origin / part, root / part, ignore=litter)
        else:
            shutil.copyfile(origin / part, root / part)
    write_origin(root, origin_of(root))
    return Course(root).protected()
