"""The platforms that hand-ins come from. lms/platforms.py has the code for each."""

from enum import StrEnum, auto


class Lms(StrEnum):
    CANVAS = auto()
    MOODLE = auto()
    BLACKBOARD = auto()
    PLAIN = auto()
