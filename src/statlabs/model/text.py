"""Students' text, made safe to show and to compare."""

import re
import unicodedata

# Colour codes and other controls would be interpreted by terminals and by nbconvert.
CONTROLS = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
NUMBER = re.compile(r"(?<![\w.])\d+(?:,\d{3})*(?:\.\d+)?(?!\w|\.\d)", re.ASCII)
CHINESE = re.compile(r"[\u4e00-\u9fff]")
CHARACTERS_A_WORD = 1.6  # Chinese characters to a word of English


def numbers_in(text: str) -> set[str]:
    return {found.replace(",", "") for found in NUMBER.findall(text.replace("{,}", ""))}


def words_in(text: str) -> float:
    return len(CHINESE.sub(" ", text).split()) + len(CHINESE.findall(text)) / CHARACTERS_A_WORD


def in_language(name: str, language: str) -> str:
    """The stem of a translated file's name."""
    return f"{name}.{language}" if language else name


def plain(text: str) -> str:
    return CONTROLS.sub("", text)


def counted(number: float, thing: str) -> str:
    return f"{number:g} {thing}" if number == 1 else f"{number:g} {thing}s"


def tidy(text: str) -> str:
    """One spelling of an id, whichever system wrote it."""
    return unicodedata.normalize("NFC", text).replace("\xa0", " ").strip()


def folded(text: str) -> str:
    return tidy(text).casefold()


def letters(text: str) -> str:
    """A name or a heading without the case, spaces and punctuation that programs change."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold())
