"""Leaves worked examples out, and notices when that could have made a difference.

The names that an example would have set are removed, so code that needs one cannot get an older
value in its place: it fails, naming it. The grader then runs the whole notebook instead.
"""

import re
from typing import Any

from ..labcheck.answer import Raised
from ..model.cells import Output
from ..model.key import Footprint
from .job import Report
from .shell import Shell

SWALLOWED = re.compile(r"name '(\w+)' is not defined")
# An example's `import a.b` also gives `a` an attribute.
NO_SUBMODULE = re.compile(r"AttributeError: module ")


class Skipper:
    def __init__(self, shell: Shell) -> None:
        self.shell = shell
        self.from_setup: dict[str, Any] = {}
        self.read: set[str] = set()  # by any example so far, as its functions may be called later
        self.withheld: set[str] = set()

    def note_setup(self, before: dict[str, Any]) -> None:
        names = self.shell.user_ns.items()
        self.from_setup |= {n: v for n, v in names if n not in before or before[n] is not v}

    def skip(self, footprint: Footprint) -> bool:
        """False if the example would have touched an object of the student's."""
        import matplotlib.pyplot as plt

        names = self.shell.user_ns
        self.read.update(footprint.reads)
        if plt.get_fignums():
            return False
        if any(names[n] is not self.from_setup.get(n, self) for n in self.read & names.keys()):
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
        named = {*re.findall(r"\w+", " ".join(errors)), *SWALLOWED.findall(" ".join(warnings))}
        absent = self.withheld - self.shell.user_ns.keys()
        return bool(named & absent or (self.withheld and any(map(NO_SUBMODULE.match, errors))))
