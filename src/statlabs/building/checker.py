"""The files of a handout that come from this package, and not from the master."""

import io
import zipfile

from .. import labcheck
from ..labcheck.libraries import INSTALLED_APART
from ..model.key import Key
from .requirements import LIBRARIES, requirements_of

ALSO_IN_GRADING = (
    "IPython PIL cycler dateutil formulaic jinja2 joblib labcheck lifelines lxml "
    "matplotlib_inline mpl_toolkits packaging psutil pylab requests threadpoolctl tqdm"
)
GRADING_MODULES = {*LIBRARIES, *ALSO_IN_GRADING.split()}
END_OF_STUDENT_MESSAGES = "\n# Handouts carry nothing below this line."
README = """\
# {assignment}

Keep these files together: the notebook needs `data/` and `labcheck/` beside it. If your course has
its own JupyterLab, upload them all and open `{assignment}.ipynb` there. For Colab, ask your
instructor for the lab as one file.

## On your own computer

Once, install [uv](https://docs.astral.sh/uv/), which fetches Python if you need it. On macOS:

    curl -LsSf https://astral.sh/uv/install.sh | sh

On Ubuntu:

    wget -qO- https://astral.sh/uv/install.sh | sh

On Windows, in PowerShell:

    powershell -ExecutionPolicy ByPass -c "irm https://astral.sh/uv/install.ps1 | iex"

Then open a **new** terminal and `cd` to this folder. The rest is the same on all three:

    uv venv --no-project --python ">=3.11,<3.15"
    uv pip install --python .venv -r requirements.txt
{apart}\
    uv run --no-project --python .venv jupyter lab {assignment}.ipynb

Next time, you need only the last line.{why_apart}

Hand in the notebook alone. The data come from *An Introduction to Statistical Learning* by
James, Witten, Hastie, Tibshirani and Taylor, through its ISLP package.
"""
APART = '    uv pip install --python .venv --no-deps "{islp}"\n'
WHY_APART = " `--no-deps` leaves out PyTorch, which this lab never uses."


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


def fixed_files(key: Key) -> dict[str, bytes]:
    code = [cell.source for cell in key.cells if not cell.role.is_prose]
    wanted = requirements_of([*code, *(key.solutions[name] for name in key.questions)])
    islp = wanted.pop("islp", "")
    lines = ["jupyterlab", *wanted.values(), *([INSTALLED_APART + islp] if islp else []), ""]
    readme = README.format(
        assignment=key.assignment,
        apart=islp and APART.format(islp=islp),
        why_apart=islp and WHY_APART,
    )
    return {
        "labcheck/__init__.py": (labcheck.FOLDER / "__init__.py").read_text("utf-8").encode(),
        "labcheck/checker.pyz": _packed_modules(),
        "README.md": readme.encode(),
        "requirements.txt": "\n".join(lines).encode(),
    }
