"""Watches a worked example run, to learn whether grading may leave it out."""

import builtins
import os
import re
import sys
import types
import warnings
from collections.abc import Collection
from typing import Any

from ..model.key import Footprint, reach
from ..model.names import names_in

SEEDS = re.compile(r"\b(seed|set_state|setstate)\(")


def _contents(objects: dict[str, Any]) -> object:
    """Equal before and after, only if none of them has changed."""
    import joblib

    code = (types.ModuleType, types.FunctionType, type)
    data = {n: v for n, v in objects.items() if not isinstance(v, code) and n[0] != "_"}
    data.pop("lab", None)
    try:
        return joblib.hash(data)
    except Exception:  # what cannot be compared may have changed
        return object()


def _shared_state(setup: dict[str, Any]) -> object:
    """What an example could change for the cells after it, other than names."""
    import matplotlib.pyplot as plt
    import numpy as np
    import pandas as pd
    import sklearn

    return (
        _contents(setup),
        repr([dict.items(plt.rcParams), plt.get_fignums(), np.geterr(), np.get_printoptions()]),
        repr([vars(pd.options), sklearn.get_config()]),
        [entry for entry in warnings.filters if entry[0] == "error"],
        (os.getcwd(), dict(os.environ), list(sys.path)),
        {entry.name: entry.stat().st_mtime_ns for entry in os.scandir()},
    )


class Watch:
    def __init__(
        self,
        source: str,
        names: dict[str, Any],
        setup: dict[str, Any],
        earlier: Collection[Footprint],
    ) -> None:
        self.source, self.names, self.before = source, names, dict(names)
        self.setup = {name: names[name] for name in setup if name in names}
        self.reads = names_in(source).reads | (names_in(source).quoted & names.keys())
        borrowed = reach(self.reads, earlier) & names.keys() - setup.keys()
        self.borrowed = {name: names[name] for name in borrowed}
        self.state, self.contents = _shared_state(self.setup), _contents(self.borrowed)

    def footprint(self) -> Footprint | None:
        """None if the example did more than set and change the examples' own variables."""
        seen = {n for n in {*self.names, *self.before} if self._changed(n) and n[0] != "_"}
        sets = seen | names_in(self.source).binds
        hides_a_builtin = any(hasattr(builtins, name) for name in sets)
        if hides_a_builtin or SEEDS.search(self.source) or _shared_state(self.setup) != self.state:
            return None
        alters = _contents(self.borrowed) != self.contents
        return Footprint(sorted(self.reads), sorted(sets), alters)

    def _changed(self, name: str) -> bool:
        return self.names.get(name, self) is not self.before.get(name, self)
