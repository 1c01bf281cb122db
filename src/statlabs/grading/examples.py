"""Plans which worked examples to leave out. The run catches what a plan misses: see skipping.py."""

import re
from collections.abc import Collection

from ..model.key import Footprint, Key
from ..model.names import names_in
from .work import Work

# With these, code could tell that an example was left out, and not fail.
LOOKS_AROUND = re.compile(
    r"\b(except\b[^\n]*:|finally\s*:|suppress\b|(globals|locals|vars|dir|eval|exec)\s*\("
    r"|get_ipython|__main__\b|__builtins__|builtins\b|_getframe|inspect\b|seed\(|set_?state\("
    r"|(In|Out|_ih|_oh)\b\s*[\[.)]|_{2,3}\b|_i*\d+\b|_i+\b|sys\.modules)"
    r"|^\s*([\w, ]+=\s*)?(%(?!%?(time|capture|matplotlib|pip|autosave)\b)|!(?!pip\b))",
    re.M,
)


def may_skip_examples(work: Work, key: Key) -> bool:
    ours = {cell.source for cell in key.cells}
    code = [c.source for c in work.notebook.cells if c.source not in ours and c.is_code]
    modules = [module.decode(errors="replace") for module in work.modules.values()]
    return not any(map(LOOKS_AROUND.search, code + modules))


def needed_examples(
    cells: list[str], footprints: dict[str, Footprint], setup: Collection[str]
) -> set[int]:
    """The positions of untouched examples that feed the student's cells, or touch their objects."""
    needed, count = set[int](), -1
    while count < len(needed):
        count = len(needed)
        made_by: dict[str, int] = {}  # the example that last set each name
        students: set[str] = set()
        for position, code in enumerate(cells):
            if footprint := footprints.get(code):
                feeding = {made_by[name] for name in footprint.reads if name in made_by}
                touches_theirs = not students.isdisjoint(footprint.reads)
                if touches_theirs or position in needed or (footprint.alters and feeding & needed):
                    needed |= {position, *feeding}
                made_by |= dict.fromkeys(footprint.sets, position)
                students.difference_update(footprint.sets)
                students.update(footprint.sets if touches_theirs else ())
            else:
                names = names_in(code)
                needed |= {made_by[name] for name in names.reads if name in made_by}
                made_by = {n: at for n, at in made_by.items() if n not in names.always_binds}
                students = students - names.binds if code in setup else students | names.binds
    return needed
