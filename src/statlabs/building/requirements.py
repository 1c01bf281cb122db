"""The libraries that one handout needs, from the oldest versions that the labs are tested on."""

from functools import cache
from importlib import metadata

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from ..labcheck.outside import imported_in
from ..model.names import statements
from ..sandbox import colab

# By the module that students import, with its distribution.
LIBRARIES = {
    "ISLP": "islp",
    "ipywidgets": "ipywidgets",
    "matplotlib": "matplotlib",
    "numpy": "numpy",
    "pandas": "pandas",
    "patsy": "patsy",
    "pygam": "pygam",
    "scipy": "scipy",
    "seaborn": "seaborn",
    "sklearn": "scikit-learn",
    "statsmodels": "statsmodels",
}
FOR_THE_CHECKER = ("matplotlib", "numpy", "pandas")
# These two are installed without their own requirements.
NEEDED_BY = {
    "islp": ("narwhals", "scikit-learn", "scipy", "statsmodels"),
    "pygam": ("progressbar2", "scipy"),
}


@cache
def _requirement(name: str, asked_by: str) -> str:
    """Colab's version or later, where it has one, and within any cap that we have."""
    declared = map(Requirement, metadata.requires(asked_by) or [])
    found = next(wanted for wanted in declared if canonicalize_name(wanted.name) == name)
    bounds = {bound.operator: bound.version for bound in found.specifier}
    if name in colab.VERSIONS:
        bounds[">="] = "{}.{}".format(*Version(colab.VERSIONS[name]).release)
    return name + ",".join(sorted(map("".join, bounds.items()), reverse=True))


def requirements_of(code: list[str]) -> dict[str, str]:
    """By distribution, for these cells."""
    modules = {module for source in code for module in imported_in(statements(source))}
    if any("ISLP.pygam" in source for source in code):
        modules.add("pygam")
    used = [*FOR_THE_CHECKER, *(LIBRARIES[module] for module in modules & LIBRARIES.keys())]
    asked_by = {name: user for user in used for name in NEEDED_BY.get(user, ())}
    asked_by |= {name: "statlabs" for name in (*used, *asked_by) if name in LIBRARIES.values()}
    return {name: _requirement(name, asked_by[name]) for name in sorted(asked_by)}
