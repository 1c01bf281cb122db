"""The files of a handout that come from this package, and not from the master."""

import io
import zipfile
from functools import cache

from .. import labcheck
from ..labcheck.libraries import INSTALLED_APART
from ..labcheck.messages import say
from ..model.key import Key
from .requirements import LIBRARIES, requirements_of

ALSO_IN_GRADING = (
    "IPython PIL cycler dateutil formulaic jinja2 joblib labcheck lifelines lxml "
    "matplotlib_inline mpl_toolkits packaging psutil pylab requests threadpoolctl tqdm"
)
GRADING_MODULES = {*LIBRARIES, *ALSO_IN_GRADING.split()}
END_OF_STUDENT_MESSAGES = "\n# Handouts carry nothing below this line."
FETCH_UV = "https://astral.sh/uv/install"


@cache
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


def _requirements(key: Key) -> dict[str, str]:
    code = [cell.source for cell in key.cells if not cell.role.is_prose]
    return requirements_of([*code, *(key.solutions[name] for name in key.questions)])


def readme(key: Key) -> bytes:
    assignment, islp = key.assignment, _requirements(key).get("islp")
    commands = [
        'uv venv --no-project --python ">=3.11,<3.15"',
        "uv pip install --python .venv -r requirements.txt",
        *([f'uv pip install --python .venv --no-deps "{islp}"'] if islp else []),
        f"uv run --no-project --python .venv jupyter lab {assignment}.ipynb",
    ]
    paragraphs = [
        f"# {assignment}",
        say("readme.opening", assignment),
        say("readme.own-computer"),
        f"    curl -LsSf {FETCH_UV}.sh | sh",
        say("readme.ubuntu"),
        f"    wget -qO- {FETCH_UV}.sh | sh",
        say("readme.windows"),
        f'    powershell -ExecutionPolicy ByPass -c "irm {FETCH_UV}.ps1 | iex"',
        say("readme.then"),
        "\n".join(f"    {command}" for command in commands),
        say("readme.next-time") + (f" {say('readme.why-apart')}" if islp else ""),
        say("readme.closing"),
    ]
    return ("\n\n".join(paragraphs) + "\n").encode()


def fixed_files(key: Key) -> dict[str, bytes]:
    wanted = _requirements(key)
    islp = wanted.pop("islp", "")
    lines = ["jupyterlab", *wanted.values(), *([INSTALLED_APART + islp] if islp else []), ""]
    return {
        "labcheck/__init__.py": (labcheck.FOLDER / "__init__.py").read_text("utf-8").encode(),
        "labcheck/checker.pyz": _packed_modules(),
        "README.md": readme(key),
        "requirements.txt": "\n".join(lines).encode(),
    }
