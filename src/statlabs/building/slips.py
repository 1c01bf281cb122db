"""Slips in a master that would print a solution, or end in a baffling error."""

import re

from ..model.cells import Role
from .blocks import CHECK, PROMPT, PROMPTS, SOLUTION, MasterCell, cell_fault

ANY_MARKER = re.compile(r"^\s*#+\s*(BEGIN|END)[ _-]*SOLUTION", re.I | re.M)
AUTHORS_CALL = re.compile(
    r"^\s*@?lab\.(question|choice|rubric|mistake|alternative|also_accept|quotes|reference)\s*\("
    r"|^\s*#\s*Author only|=\s*lab\.solve\(",
    re.M | re.I,
)
NEARLY_A_PROMPT = re.compile(r"\s*[#*]*\s*(Question|問題)\s*\d*\s*[:：.]", re.I)
NAMES_A_QUESTION = re.compile(
    r"""^[^#\n]*\blab\.(?:solve|given|check|hint)\(\s*["']([\w-]+)["']""", re.M
)


def _slip(cell: MasterCell, declaration: str) -> str:
    """The problem with a cell and its fix. `declaration` is the latest one above it."""
    role, text = cell.role, cell.source
    if role.is_prose and AUTHORS_CALL.search(text):
        return "it holds an author's code, but it is not a code cell. Change its type to Code."
    if role is Role.EXAMPLE and AUTHORS_CALL.search(text):
        return "start the author's call at the left edge, as in lab.mistake(...) or # Author only."
    if role.is_prose and CHECK.fullmatch(text):
        return "this check is not a code cell. Change its type to Code."
    if role in (Role.EXAMPLE, Role.SETUP) and text.startswith(PROMPTS):
        return "this prompt is a code cell. Change its type to Markdown."
    computed = bool(declaration) and "lab.rubric(" not in declaration
    if role in (Role.TEXT, Role.WRITTEN) and computed and ANY_MARKER.search(text):
        return "this answer is not a code cell. Change its type to Code, as an 'Autograded answer'."
    if role is Role.TEXT and ANY_MARKER.search(text):
        return "it holds a solution, so mark it as 'Manually graded answer'."
    opens_the_lab = role is Role.SETUP and "statlabs.author" in text
    if (
        role in (Role.EXAMPLE, Role.SETUP, Role.CHECK)
        and ANY_MARKER.search(text)
        and not opens_the_lab
    ):
        return "it holds a solution, so mark it as 'Autograded answer'."
    if role is Role.ANSWER:
        regions = [region[2] for region in SOLUTION.finditer(text)]
        if any(map(ANY_MARKER.search, [SOLUTION.sub("", text), *regions])):
            return "write each pair of markers exactly as ### BEGIN SOLUTION and ### END SOLUTION."
    if role is Role.EXAMPLE and CHECK.search(text):
        return "mark it as 'Autograded tests' and give it points."
    return ""


def refuse_slips(lab: str, cells: list[MasterCell]) -> None:
    declaration, since = "", list[MasterCell]()
    for cell in cells:
        if problem := _slip(cell, declaration):
            raise cell_fault(lab, cell, problem)
        since.append(cell)
        if cell.role is Role.DECLARATION:
            _require_a_prompt(lab, since)
            declaration, since = cell.source, []


def _require_a_prompt(lab: str, since_the_last_declaration: list[MasterCell]) -> None:
    *above, declaration = since_the_last_declaration
    if any(cell.role is Role.PROMPT for cell in above):
        return
    for cell in reversed(above):
        if NEARLY_A_PROMPT.match(cell.source):
            raise cell_fault(
                lab, cell, f"a prompt is Markdown that starts with exactly '{PROMPT}'."
            )
    raise cell_fault(lab, declaration, f"put a prompt that starts with '{PROMPT}' above it.")


def refuse_unknown_questions(lab: str, cells: list[MasterCell], known: list[str]) -> None:
    for cell in cells:
        for name in [] if cell.role.is_prose else NAMES_A_QUESTION.findall(cell.source):
            if name not in known:
                problem = (
                    f"it uses the question {name}, which this lab does not have. Delete this cell "
                    "too; or keep the question, and skip it in assignments.toml."
                )
                raise cell_fault(lab, cell, problem)
