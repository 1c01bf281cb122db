"""Where one assignment's handout stands: built, out of date, or in the students' hands."""

from dataclasses import dataclass

from ..building.release import for_the_exchange, is_stale
from ..model.errors import Refusal
from ..store.course import Course
from ..store.keys import load_key


@dataclass
class ReleaseState:
    words: str
    step: str = ""  # what must be done before anything else


def release_state(course: Course, name: str) -> ReleaseState:
    lab = course.lab_of(name)
    if not course.key(name).exists():
        return ReleaseState("KEY MISSING", "copy keys/ from whoever released it")
    try:
        if is_stale(course, load_key(course, name)):
            return ReleaseState("STALE (its source has changed)", f"statlabs release {lab}")
        if not (course.outbound and (out := course.outbound / name).is_dir()):
            return ReleaseState("built, not in the exchange")
        built = for_the_exchange(course, name)
    except Refusal as reason:
        return ReleaseState(f"BROKEN ({reason})", f"mend that, then statlabs release {lab}")
    if all((out / file).is_file() and (out / file).read_bytes() == built[file] for file in built):
        return ReleaseState("out in the exchange")
    return ReleaseState(
        "built, but the exchange has an OLD handout", f"nbgrader release_assignment {name} --force"
    )
