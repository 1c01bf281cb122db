"""The connection to gradebook.db, through nbgrader, which creates and checks its own tables."""

import os
import sysconfig
from collections.abc import Mapping, Sequence
from functools import cached_property
from types import ModuleType
from typing import Any

from .course import Course

NOTES = """CREATE TABLE IF NOT EXISTS statlabs_note (
    kind VARCHAR(32), assignment VARCHAR(128), student VARCHAR(128), format INTEGER, content TEXT,
    PRIMARY KEY (kind, assignment, student))"""
# Without these, finding one student's marks reads the whole term's.
INDEXED = {"grade": "notebook_id", "comment": "notebook_id", "submitted_notebook": "assignment_id"}


def nbgrader_api() -> ModuleType:
    # nbgrader creates a gradebook by calling `alembic`, and finds it on the PATH.
    scripts = sysconfig.get_path("scripts")
    if scripts not in os.environ.get("PATH", "").split(os.pathsep):
        os.environ["PATH"] = os.environ.get("PATH", "") + os.pathsep + scripts
    from nbgrader import api

    return api


class Database:
    """Connects on first use, which takes a second, so that callers can start other work first."""

    def __init__(self, course: Course) -> None:
        self.course = course

    @cached_property
    def nbgrader(self) -> Any:
        from sqlalchemy import text

        gradebook = nbgrader_api().Gradebook(self.course.db_url, self.course.id)
        gradebook.db.execute(text(NOTES))
        for table, column in INDEXED.items() if gradebook.engine.name == "sqlite" else ():
            index = f"CREATE INDEX IF NOT EXISTS statlabs_{table} ON {table} ({column})"
            gradebook.db.execute(text(index))
        gradebook.db.commit()
        return gradebook

    @property
    def session(self) -> Any:
        return self.nbgrader.db

    def sql(
        self, statement: str, rows: Sequence[Mapping[str, object]] = (), **values: object
    ) -> Any:
        from sqlalchemy import text

        return self.session.execute(text(statement), rows or values)

    def close(self) -> None:
        if "nbgrader" in vars(self):
            self.nbgrader.close()
