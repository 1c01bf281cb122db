"""The marking page's addresses in Jupyter Server, behind its sign-in and its XSRF check."""

import asyncio
import json
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote

import msgspec
from jupyter_server.auth.decorator import authorized
from jupyter_server.base.handlers import JupyterHandler
from jupyter_server.utils import url_path_join
from tornado.web import HTTPError, authenticated

from ..model.errors import Refusal
from ..store.codec import Record, decode, encode
from ..store.course import Course
from ..store.gradebook import Gradebook
from .marking import ADDRESS

Reply = TypeVar("Reply")
PRESENT_FOR_SECONDS = 20


@dataclass
class Place:
    """Where a marker is, so that others can keep clear."""

    page: str
    who: str
    question: str
    paper: str


@dataclass
class Room:
    """What this server's markers share."""

    root: Path
    # One thread, so that markers wait their turn rather than find the course locked.
    worker: ThreadPoolExecutor = field(default_factory=lambda: ThreadPoolExecutor(1))
    places: dict[str, tuple[float, Place]] = field(default_factory=dict)
    pictures: dict[str, Path] = field(default_factory=dict)  # all that pages have been told of


def serve_marking(web_app: Any, root: Path) -> None:
    lab, room = url_path_join(web_app.settings["base_url"], ADDRESS, "([^/]+)"), Room(root)
    handlers = {
        "/?": PageHandler,
        "/sheet": SheetHandler,
        "/marks": MarksHandler,
        "/place": PlaceHandler,
        "/hold": HoldHandler,
        "/picture/([^/]+/[^/]+)": PictureHandler,
    }
    web_app.add_handlers(".*$", [(lab + end, h, {"room": room}) for end, h in handlers.items()])


class Handler(JupyterHandler):
    auth_resource = "contents"  # whoever may write the course's files could change any mark

    def initialize(self, room: Room) -> None:
        self.room = room

    def set_default_headers(self) -> None:
        super().set_default_headers()
        self.set_header("Cache-Control", "no-store")

    def write_error(self, status_code: int, **details: Any) -> None:
        error = details.get("exc_info", (None, None))[1]
        cause = error.args[0] if isinstance(error, HTTPError) and error.args else self._reason
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        self.finish(str(cause))

    @property
    def signed_in_as(self) -> str:
        """Empty with a token or password, for which Jupyter makes a name up."""
        user = self.current_user
        return "" if user.name.startswith("Anonymous ") else str(user.username)

    def address(self, name: str) -> str:
        return str(url_path_join(self.base_url, ADDRESS, quote(name)))

    def body(self, kind: type[Record]) -> Record:
        try:
            return decode(json.loads(self.request.body), kind)
        except (ValueError, msgspec.ValidationError) as error:
            raise HTTPError(400, "%s", error) from None

    async def in_turn(self, work: Callable[[Course], Reply]) -> Reply:
        try:
            done = self.room.worker.submit(lambda: work(Course(self.room.root)))
            return await asyncio.wrap_future(done)
        except (Refusal, OSError) as reason:
            raise HTTPError(409, "%s", reason) from None

    def reply(self, record: object) -> None:
        self.set_header("Content-Type", "application/json")
        self.finish(encode(record))


class PageHandler(Handler):
    @authenticated
    @authorized
    async def get(self, name: str) -> None:
        from ..pages.marking.page import marking_page, store_name
        from ..pages.marking.records import Start

        name, store = await self.in_turn(
            lambda course: (course.full_name(name), store_name(course, course.lab_of(name)))
        )
        start = Start(name, store, self.signed_in_as, self.address(name))
        start.formgrader = url_path_join(self.base_url, "formgrader/submissions/")
        start.xsrf = self.xsrf_token.decode()
        self.finish(marking_page(start))


class SheetHandler(Handler):
    @authenticated
    @authorized
    async def get(self, name: str) -> None:
        from ..pages.marking.records import Sheet
        from ..pages.marking.sheet import Gatherer
        from ..term.desk import Slot

        wanted, pictures = self.get_argument("question", ""), self.address(name) + "/picture/"

        def gather(course: Course) -> Sheet:
            def address(slot: Slot, file_name: str) -> str:
                path = course.picture(slot.student, slot.key.assignment, file_name)
                self.room.pictures[f"{slot.paper}/{file_name}"] = path
                return f"{pictures}{slot.paper}/{quote(file_name)}"

            with Gradebook(course) as book:
                return Gatherer(course, book, name, address).sheet(wanted)

        self.reply(await self.in_turn(gather))


class PictureHandler(Handler):
    @authenticated
    @authorized
    def get(self, name: str, picture: str) -> None:
        path = self.room.pictures.get(picture)
        if path is None or not path.is_file():
            raise HTTPError(404)
        self.set_header("Content-Type", f"image/{path.suffix[1:]}")
        # An SVG that is opened in a tab of its own could otherwise run script as the marker.
        self.set_header("Content-Security-Policy", "sandbox; default-src 'none'")
        self.set_header("Cache-Control", "private, max-age=3600")  # it is named by its content
        self.finish(path.read_bytes())


class MarksHandler(Handler):
    @authenticated
    @authorized
    async def post(self, name: str) -> None:
        """Takes any changes, and answers with the question's marks as they then are."""
        from ..model.marking import Changes
        from ..pages.marking.states import marks_of
        from ..term.desk import Desk
        from ..term.marking import take_changes

        changes, question = self.body(Changes), self.get_argument("question", "")
        for change in (*changes.edits, *changes.marks):
            change.who = self.signed_in_as or change.who

        def save(course: Course) -> object:
            outcomes = take_changes(course, name, changes) if changes.edits or changes.marks else []
            with Gradebook(course) as book:
                desk = Desk(course, book, name)
                marks = marks_of(desk, question) if question in desk.slots else None
            return {"taken": {o.change.id: o.taken for o in outcomes}, "marks": marks}

        self.reply(await self.in_turn(save))


class PlaceHandler(Handler):
    @authenticated
    @authorized
    def post(self, name: str) -> None:
        own, now = self.body(Place), time.monotonic()
        self.room.places = {
            page: (when, place)
            for page, (when, place) in self.room.places.items()
            if now - when < PRESENT_FOR_SECONDS and page != own.page
        }
        self.reply([place for _, place in self.room.places.values()])
        self.room.places[own.page] = now, own


class HoldHandler(Handler):
    @authenticated
    @authorized
    async def post(self, name: str) -> None:
        from ..term.holds import Ruling, rule

        ruling = self.body(Ruling)
        ruling.who = self.signed_in_as or ruling.who

        def settle(course: Course) -> None:
            rule(course, name, ruling)
            if ruling.how == "use":  # students' code never runs from the server's own process
                command = [sys.executable, "-m", "statlabs", "grade", ruling.version]
                run = subprocess.run(command, cwd=course.root, capture_output=True, text=True)
                if run.returncode == 1:
                    raise Refusal(f"The choice is recorded, but grading failed. {run.stderr}")

        await self.in_turn(settle)
        self.reply(None)
