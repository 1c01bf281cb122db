"""A handout as one notebook, whose first cell carries all the other files."""

import base64
import hashlib
import io
import re
import zipfile

from ..labcheck.place import ONE_FILE_MARK
from ..model.ways import Way
from .notebook import as_sent

OPENING = '''\
# @title Run this cell first. It sets up the lab's data and checker.
_LAB_FILES = "{packed}"


def _set_up_the_lab(name="{name}"):
    """Unpack into a temporary folder, and install any library that is missing."""
    import base64, importlib, io, os, sys, tempfile, zipfile

    if "statlabs.sandbox" in sys.modules:  # grading brings its own
        return
    folder = os.path.dirname(getattr(sys.modules.get("labcheck"), "FOLDER", ""))
    if not os.path.basename(folder).startswith(name):  # the first run
        folder = tempfile.mkdtemp(prefix=name)
        sys.path.insert(0, folder)
        for module in [m for m in sys.modules if m.split(".")[0] == "labcheck"]:
            del sys.modules[module]
    try:
        zipfile.ZipFile(io.BytesIO(base64.b64decode(_LAB_FILES))).extractall(folder)
    except OSError:
        raise
    except Exception:
        raise ValueError("This cell is damaged. Copy it from a fresh download.") from None
    importlib.import_module("labcheck")


_set_up_the_lab()'''
# Each part, also where it was commented out, reformatted or broken across lines.
OPENING_PARTS = re.compile(
    r"^(?:# ?)?def _set_up_the_lab\b.*(?:\n(?:# ?)?(?:[ \t].*)?$)*"
    r"|^[# ]*_LAB_FILES = \(\n.*\n[# ]*\)$"
    r"|^[# ]*(?:_LAB_FILES\b|_set_up_the_lab\(|@title Run this cell first|[A-Za-z0-9+/]{200}).*",
    re.M,
)
FOLDED = {"cellView": "form", "jupyter": {"source_hidden": True}}  # for Colab, and for Jupyter


def _packed(files: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name in sorted(files):  # with no time, so that the same files give the same bytes
            archive.writestr(zipfile.ZipInfo(name), files[name], zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def one_file(files: dict[str, bytes]) -> bytes:
    """From the files of a handout, of which one is its notebook."""
    from nbformat import from_dict
    from nbformat.v4 import reads, writes

    (name,) = (name for name in files if name.endswith(".ipynb"))
    carried = {n: content for n, content in files.items() if n not in (name, "README.md")}
    packed = _packed(carried | {f"labcheck/{ONE_FILE_MARK}": b""})
    source = OPENING.format(
        packed=base64.b64encode(packed).decode(),
        name=f"lab-{hashlib.sha256(packed).hexdigest()[:12]}-",
    )
    metadata = FOLDED | {"deletable": False, "editable": False}
    opening = {"cell_type": "code", "id": "set-up-the-lab", "metadata": metadata, "source": source}
    handout = reads(as_sent(files, Way.FILE)[name].decode())
    handout.cells.insert(0, from_dict(opening | {"execution_count": None, "outputs": []}))
    return f"{writes(handout)}\n".encode()


def without_opening(source: str) -> str:
    """What a student added to the first cell. Any other cell is returned as it is."""
    if "_LAB_FILES" not in source and "_set_up_the_lab" not in source:
        return source
    return OPENING_PARTS.sub("", source).strip("\n")
