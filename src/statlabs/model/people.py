"""The people of a course."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Student:
    id: str
    name: str = ""
    lms_user_id: str = ""
