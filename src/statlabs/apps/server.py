"""A Jupyter Server extension: it serves the marking page, and gives Formgrader the course's zone.

Formgrader pairs a due date with today's offset from UTC, which is an hour out across a change of
the clocks. Here its form names the zone instead, and we work out the offset on the day.
"""

from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from ..model.errors import Refusal
from ..model.times import parse_time
from ..store.course import CONFIG, Course


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    root = Path.cwd()  # where Formgrader looks for its course
    if (root / CONFIG).exists() and "statlabs.plugin" in (root / CONFIG).read_text("utf-8"):
        from .formgrader import agree_with_the_export
        from .marking_server import serve_marking

        _use_the_courses_zone(root)
        agree_with_the_export()
        serve_marking(server.web_app, root)
        with suppress(Refusal):  # every button will say what is broken
            Course(root).protected()


def _use_the_courses_zone(root: Path) -> None:
    from nbgrader.apps import api
    from nbgrader.server_extensions.formgrader import apihandlers, handlers
    from tornado.web import HTTPError

    def zone(unused: object = None) -> str:
        try:
            return str(Course(root).settings.timezone)
        except Refusal:  # every button will say what is broken
            return "UTC"

    def as_timezone(moment: datetime, unused: str) -> datetime:
        return moment.replace(tzinfo=UTC).astimezone(ZoneInfo(zone()))

    def body_in_utc(handler: Any, read: Any = apihandlers.AssignmentHandler.get_json_body) -> Any:
        body = read(handler)
        if written := body.get("duedate_notimezone"):
            offset = (body.get("duedate_timezone") or "").removeprefix(zone())
            try:
                due = parse_time(f"{written} {offset}", zone(), deadline=True)
            except Refusal as reason:
                raise HTTPError(400, "%s", reason) from None
            body |= {"duedate_notimezone": due.isoformat(), "duedate_timezone": None}
        return body

    api.as_timezone = as_timezone
    api.to_numeric_tz = handlers.to_numeric_tz = zone
    apihandlers.AssignmentHandler.get_json_body = body_in_utc
