"""Leaves worked examples out, and notices when that could have made a difference.

The names that an example would have set are removed, so code that needs one cannot get an older
value in its place: it fails, naming it. The grader then runs the whole notebook instead.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..labcheck.answer import Raised
from ..labcheck.state import UNDEFINED
from ..model.cells import Output
from ..model.key import Footprint
from .job import Report, Step
from .shell import Shell

# An example's `import a.b` also gives `a` an attribute.
NO_SUBMODULE = re.compile(r"AttributeError: module ")


class Skipper:
    def __init__(self, shell: Shell) -> None:
        self.shell = shell
        self.from_setup: dict[str, Any] = {}
        self.from_examples: dict[str, Any] = {}  # made from nothing of the student's
        self.withheld: set[str] = set()

    def _reads_only_ours(self, footprint: Footprint) -> bool:
        names, ours = self.shell.user_ns, self.from_setup | self.from_examples
        return all(names[n] is ours.get(n, self) for n in names.keys() & footprint.reads)

    @contextmanager
    def watching(self, step: Step) -> Iterator[None]:
        """Notes the objects that the lab's own cells make."""
        is_untouched = step.footprint and self._reads_only_ours(step.footprint)
        before = dict(self.shell.user_ns)
        yield
        if step.is_setup or is_untouched:
            made = {n: v for n, v in self.shell.user_ns.items() if before.get(n, self) is not v}
            (self.from_setup if step.is_setup else self.from_examples).update(made)

    def skip(self, footprint: Footprint) -> bool:
        """False if the example could have changed an object that the student's code can reach."""
        import matplotlib.pyplot as plt

        names = self.shell.user_ns
        if plt.get_fignums() or not self._reads_only_ours(footprint):
            return False
        # Even if such a name is gone, its object may live on under another.
        if footprint.alters and self.from_examples.keys() & footprint.reads:
            return False
        last_value_shown = ["_"] if names.get("_") is self.shell.displayhook._ else []
        for name in (*footprint.sets, *last_value_shown):
            names.pop(name, None)
            self.withheld.add(name)
        return True

    def was_missed(self, report: Report) -> bool:
        """Whether a step failed for want of something that was left out."""
        errors = [output.content for output in report.errors + report.passed_over]
        errors += [found.answer.error for found in report.found if isinstance(found.answer, Raised)]
        warnings = [o.content for o in report.outputs if o.kind is Output.Kind.STDERR]
        named = set(UNDEFINED.findall(" ".join(warnings)))
        for error in errors:
            is_pythons_own = error.startswith("NameError") and UNDEFINED.search(error)
            named.update(re.findall(UNDEFINED if is_pythons_own else r"\w+", error))
        absent = self.withheld - self.shell.user_ns.keys()
        return bool(named & absent or (self.withheld and any(map(NO_SUBMODULE.match, errors))))
