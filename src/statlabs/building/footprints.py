"""Watches a worked example run, to learn whether grading may leave it out."""

import builtins
import os
import re
import sys
import types
import warnings
from typing import Any

from ..model.key import Footprint
from ..model.names import names_in

SEEDS = re.compile(r"\b(seed|set_state|setstate)\(")


def _shared_state(setup: dict[str, Any]) -> object:
    """What an example could change for the cells after it, other than names."""
    import joblib
    import matplotlib.pyplot as plt
    import numpy as np
    import pandas as pd
    import sklearn

    code = (types.ModuleType, types.FunctionType, type)
    objects = {n: v for n, v in setup.items() if not isinstance(v, code) and n[0] != "_"}
    objects.pop("lab", None)
    try:
        contents = joblib.hash(objects)
    except Exception:  # what cannot be compared may have changed
        contents = object()
    return (
        contents,
        repr([dict.items(plt.rcParams), plt.get_fignums(), np.geterr(), np.get_printoptions()]),
        repr([vars(pd.options), sklearn.get_config()]),
        [entry for entry in warnings.filters if entry[0] == "error"],
        (os.getcwd(), dict(os.environ), list(sys.path)),
        {entry.name: entry.stat().st_mtime_ns for entry in os.scandir()},
    )


class Watch:
    def __init__(self, names: dict[str, Any], setup: dict[str, Any]) -> None:
        self.names, self.before = names, dict(names)
        self.setup = {name: names[name] for name in setup if name in names}
        self.state = _shared_state(self.setup)

    def footprint(self, source: str) -> Footprint | None:
        """None if the example did more than set names of its own."""
        seen = {n for n in {*self.names, *self.before} if self._changed(n) and n[0] != "_"}
        written = names_in(source)
        sets = seen | written.binds
        hides_a_builtin = any(hasattr(builtins, name) for name in sets)
        if hides_a_builtin or SEEDS.search(source) or _shared_state(self.setup) != self.state:
            return None
        return Footprint(sorted(written.reads), sorted(sets))

    def _changed(self, name: str) -> bool:
        return self.names.get(name, self) is not self.before.get(name, self)
