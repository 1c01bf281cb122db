"""Commands for people outside a class: the public site, and the labs for self-study."""

from importlib.util import find_spec
from pathlib import Path

from ..model.errors import Refusal
from ..store.course import Course

SITE_LIBRARIES = ("sphinx", "furo")


def site(names: list[str], to: Path | None, title: str, language: str | None) -> None:
    if not all(map(find_spec, SITE_LIBRARIES)):
        raise Refusal(
            "The site needs Sphinx and its theme Furo, which are not both installed. "
            "Run: python -m pip install sphinx furo"
        )
    from ..pages.site.build import build_site
    from ..translating.catalogue import chosen_language

    course = Course.here()
    language = chosen_language(course, language)
    for line in build_site(course, names, to or course.root / "site", title.strip(), language):
        print(line, flush=True)


def study(names: list[str], to: Path, language: str | None) -> None:
    from ..building.study import write_study_labs

    print("Building each lab, with its worked solutions folded away.", flush=True)
    for line in write_study_labs(names, to, language):
        print(line, flush=True)
    print(f'To open them: jupyter lab "{to}"')
