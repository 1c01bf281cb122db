"""The student's checker. A copy ships in every handout, so it imports nothing else of ours."""

from pathlib import Path

FOLDER: Path = Path(__file__).resolve().parent
# In a handout, the other modules are packed into this one zip file.
__path__.append(str(FOLDER / "checker.pyz"))

from .libraries import require_libraries  # noqa: E402
from .place import IS_ONE_FILE  # noqa: E402

require_libraries(FOLDER.parent / "requirements.txt", install=IS_ONE_FILE)

from .lab import Lab  # noqa: E402  (needs the libraries just checked)

__all__ = ["Lab"]
