"""Where the notebook is running."""

import sys
from pathlib import Path

from . import FOLDER

# A one-file handout unpacks itself away from its notebook, with this empty file in FOLDER.
ONE_FILE_MARK = "one-file"
IS_ONE_FILE = (FOLDER / ONE_FILE_MARK).exists()
NOTEBOOK_FOLDER = Path.cwd() if IS_ONE_FILE else FOLDER.parent


def in_colab() -> bool:
    return "google.colab" in sys.modules
