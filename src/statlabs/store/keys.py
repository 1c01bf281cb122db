"""The files in keys/."""

import zlib

from ..labcheck.libraries import LabProblem
from ..labcheck.stored import pack, unpack
from ..model.errors import Refusal
from ..model.key import Key
from .codec import decode
from .course import Course
from .files import write_whole
from .migrations import upgrade_key

FORMAT = 2


def load_key(course: Course, assignment: str) -> Key:
    path = course.key(assignment)
    try:
        return decode(upgrade_key(*unpack(path, FORMAT)), Key)
    except FileNotFoundError:
        raise Refusal(
            f"{assignment} has no key on this machine. Copy keys/ from whoever released it, "
            f"or run: statlabs release {assignment}"
        ) from None
    except (OSError, EOFError, ValueError, zlib.error, LabProblem) as error:
        raise Refusal(f"{path} cannot be read: {error}. Restore it from a copy.") from error


def save_key(course: Course, key: Key) -> None:
    write_whole(course.key(key.assignment), pack(key, FORMAT), 0o660)
