"""The steps from a course's releases to its site."""

from collections.abc import Iterator
from pathlib import Path

from ...labcheck.messages import say, speaking
from ...model.errors import Refusal
from ...model.text import counted
from ...store.course import Course
from ...translating.messages import translated_messages
from .book import Chapter, bind
from .examples import kept_run, new_run
from .folder import put_in_place, written_earlier
from .handouts import Handout, read_handout, why_withheld
from .page import Page, lab_page, part

HOME, CARDS = "index", "key-terms"
OWN_PAGES = (HOME, CARDS, "search", "genindex")


def build_site(
    course: Course, names: list[str], folder: Path, title: str, language: str = ""
) -> Iterator[str]:
    """Yields lines to show as it goes. With no names, it takes all that may be public."""
    written_earlier(folder)  # to refuse before the slow part
    handouts = []
    for name in sorted({_lab_named(course, name) for name in names}) or course.labs():
        if reason := why_withheld(course, name, bool(names)):
            line = say("withheld.left-out", name, say(f"withheld.{reason}", name))
            if names:
                raise Refusal(line)
            yield line
        elif name.casefold() in OWN_PAGES:
            raise Refusal(f"The site has a page of its own called {name}. Name the other labs.")
        else:
            handouts.append(read_handout(course, name, language))
    if not handouts:
        raise Refusal("No handout can go on the site. An earlier site, if any, is as it was.")
    runs, cache = [], course.out / ".site-cache"
    for handout in handouts:
        run = kept_run(handout, cache)
        yield f"{handout.name}: {'examples unchanged' if run else 'running the examples'}"
        runs.append(run or new_run(handout, cache))
    with speaking(translated_messages(course, language)):
        pages = list(map(lab_page, handouts, runs))
        put_in_place(folder, _files(title or say("site.title"), handouts, pages, language))
    yield f"Wrote {counted(len(pages), 'handout')}. Open {folder / f'{HOME}.html'}"


def _lab_named(course: Course, name: str) -> str:
    if course.version_of(name):
        raise Refusal(f"{name} is a named version, and those are never put on the site.")
    return course.lab_of(name)


def _files(
    title: str, handouts: list[Handout], pages: list[Page], language: str
) -> dict[str, bytes]:
    chapters = [Chapter(page.name, page.title, page.html) for page in pages]
    if terms := [term for page in pages for term in page.terms]:
        deck = part("key-terms", terms=terms, pages=[page for page in pages if page.terms])
        chapters.append(Chapter(CARDS, say("site.key-terms"), deck))
    files = bind(Chapter(HOME, title, part("home", pages=pages)), chapters, language)
    files |= {path: content for page in pages for path, content in page.pictures.items()}
    files |= {f"downloads/{d.name}": d.content for h in handouts for d in h.downloads}
    return files | {".nojekyll": b""}  # or GitHub Pages drops the folder _static
