"""The files of a handout that come from this package, and not from the master."""

import io
import zipfile
from importlib import metadata

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from .. import labcheck
from ..labcheck.libraries import INSTALLED_APART

# By distribution, with the module that students import.
STUDENT_LIBRARIES = {
    "ipywidgets": "ipywidgets",
    "matplotlib": "matplotlib",
    "numpy": "numpy",
    "pandas": "pandas",
    "patsy": "patsy",
    "pygam": "pygam",
    "scikit-learn": "sklearn",
    "scipy": "scipy",
    "statsmodels": "statsmodels",
}
# Installed for students who like it. No lab needs it, so its absence stops none.
OPTIONAL = "seaborn"
ALSO_IN_GRADING = (
    "IPython ISLP PIL cycler dateutil formulaic jinja2 joblib labcheck lifelines lxml "
    "matplotlib_inline mpl_toolkits packaging psutil pylab requests threadpoolctl tqdm"
)
GRADING_MODULES = {*STUDENT_LIBRARIES.values(), OPTIONAL, *ALSO_IN_GRADING.split()}
END_OF_STUDENT_MESSAGES = "\n# Handouts carry nothing below this line."
README = """\
# {assignment}

Keep these files together: the notebook needs `data/` and `labcheck/` beside it.

If your course has its own JupyterLab, open `{assignment}.ipynb` there. Otherwise, with
Python 3.11 to 3.14, run this in a terminal in this folder:

    python -m venv .venv
    source .venv/bin/activate        # on Windows: .venv\\Scripts\\activate
    python -m pip install -r requirements.txt
    python -m pip install --no-deps "{islp}"
    jupyter lab {assignment}.ipynb

`--no-deps` leaves out PyTorch, a large download that these labs never use.

Hand in the notebook alone. The data come from *An Introduction to Statistical Learning* by
James, Witten, Hastie, Tibshirani and Taylor, through its ISLP package.
"""


def _requirement(name: str) -> str:
    """Our own requirement on a library, least version first."""
    ours = map(Requirement, metadata.requires("statlabs") or [])
    found = next(wanted for wanted in ours if canonicalize_name(wanted.name) == name)
    return name + ",".join(sorted(map(str, found.specifier), reverse=True))


def _packed_modules() -> bytes:
    """The same bytes on any machine: nothing is compressed, and no time is stored."""
    paths = [*labcheck.FOLDER.rglob("*.py"), labcheck.FOLDER / "messages.toml"]
    texts = {p.relative_to(labcheck.FOLDER).as_posix(): p.read_text("utf-8") for p in paths}
    texts["messages.toml"] = texts["messages.toml"].partition(END_OF_STUDENT_MESSAGES)[0]
    del texts["__init__.py"]
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name in sorted(texts):
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3
            archive.writestr(entry, texts[name])
    return packed.getvalue()


def fixed_files(assignment: str) -> dict[str, bytes]:
    islp = _requirement("islp")
    requirements = ["jupyterlab", OPTIONAL, *map(_requirement, STUDENT_LIBRARIES)]
    return {
        "labcheck/__init__.py": (labcheck.FOLDER / "__init__.py").read_text("utf-8").encode(),
        "labcheck/checker.pyz": _packed_modules(),
        "README.md": README.format(assignment=assignment, islp=islp).encode(),
        "requirements.txt": "\n".join([*requirements, INSTALLED_APART + islp, ""]).encode(),
    }
