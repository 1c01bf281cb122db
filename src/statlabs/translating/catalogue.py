"""A language's gettext catalogues: those that came with statlabs, and then the course's own."""

import io
from collections.abc import Iterable
from pathlib import Path

from babel.messages import Catalog, pofile

from ..model.errors import Refusal
from ..store.course import TRANSLATIONS, Course, template
from ..store.files import write_whole
from .faithful import faults

MESSAGES = "statlabs"  # the catalogue of the package's own sentences; each lab has another


def path_of(root: Path, language: str, name: str) -> Path:
    return root / TRANSLATIONS / language / f"{name}.po"


def chosen_language(course: Course, language: str | None) -> str:
    """The one asked for or else the course's, as its folder spells it. English is empty."""
    language = language or course.settings.language
    folders = [f for root in (template(), course.root) for f in root.glob(f"{TRANSLATIONS}/*/")]
    known = {"en": ""} | {folder.name.casefold(): folder.name for folder in folders}
    if (found := known.get(language.casefold().replace("_", "-"))) is None:
        listed = ", ".join(name or "en" for name in known.values())
        raise Refusal(f"There is no translation into {language}. The languages are {listed}.")
    return found


def read(path: Path) -> Catalog:
    try:
        content = path.read_bytes().decode("utf-8-sig") if path.exists() else ""
        return pofile.read_po(io.StringIO(content), abort_invalid=True)
    except (pofile.PoFileError, ValueError) as error:
        raise Refusal(f"{path} cannot be read as a UTF-8 gettext catalogue: {error}") from None


def finished(catalog: Catalog) -> dict[str, str]:
    """A fuzzy entry is a translation of what the English used to say."""
    return {str(e.id): str(e.string) for e in catalog if e.id and e.string and not e.fuzzy}


class Translator:
    """Translates what it can, and notes the rest."""

    def __init__(self, course: Course, language: str, labs: Iterable[str] = ()) -> None:
        self.entries: dict[str, str] = {}
        self.gaps: dict[str, str] = {}  # each text left in English, and why
        names = [MESSAGES, *labs]
        for root in dict.fromkeys([template(), course.root]):
            for name in names:
                self.entries |= finished(read(path_of(root, language, name)))

    def __call__(self, text: str) -> str:
        if text not in self.entries:
            self.gaps[text] = "it has no translation"
        elif found := "; ".join(faults(text, self.entries[text])):
            self.gaps[text] = f"its translation is not used, as {found}"
        return text if text in self.gaps else self.entries[text]


def update(course: Course, language: str, name: str, texts: Iterable[str]) -> int:
    """List these texts in the course's catalogue. Returns how many are still to do."""
    path, wanted = path_of(course.root, language, name), Catalog()
    catalog = read(path)
    shipped = (
        {} if course.root == template() else finished(read(path_of(template(), language, name)))
    )
    for text in texts:
        if text in catalog or text not in shipped:
            wanted.add(text)
    catalog.update(wanted, update_creation_date=False)
    for entry in catalog:
        entry.flags &= {"fuzzy"}  # Babel takes a % or a brace for a format, and would check it
    content = io.BytesIO()
    pofile.write_po(content, catalog, width=0, omit_header=True, ignore_obsolete=True)
    if len(catalog) or path.exists():
        write_whole(path, HEADER.format(language.replace("-", "_")).encode() + content.getvalue())
    return len(catalog) - len(finished(catalog))


HEADER = 'msgid ""\nmsgstr ""\n"Language: {}\\n"\n"Content-Type: text/plain; charset=UTF-8\\n"\n\n'
