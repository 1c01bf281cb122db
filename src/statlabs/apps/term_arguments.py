"""The arguments of the commands in term_commands.py."""

from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path


def add_term_commands(command: Callable[..., ArgumentParser]) -> None:
    sub = command("collect", "file a Canvas or Moodle zip, or a folder, in submitted/", "required")
    sub.add_argument("path", metavar="PATH", type=Path)
    sub.add_argument("--roster", metavar="CSV", type=Path, help="the LMS's sheet, or a list of ids")
    sub = command("review", "list or decide the answers that grading left to a TA", "required")
    sub.add_argument("case", metavar="CASE", nargs="?", help="as listed, or a question's id")
    sub.add_argument("--student", metavar="ID", help="decide for this student alone")
    how = sub.add_mutually_exclusive_group()
    how.add_argument("--accept", action="store_true", help="give the marks that were at stake")
    how.add_argument("--reject", action="store_true", help="keep the automatic marks")
    sub = command("settle", "decide about one student's hand-in", "required")
    sub.add_argument("student", metavar="STUDENT")
    how = sub.add_mutually_exclusive_group()
    how.add_argument("--use", metavar="FILE", type=Path, help="grade this notebook instead")
    how.add_argument("--score", metavar="N", type=float, help="set the total, before any penalty")
    how.add_argument("--ignore", action="store_true", help="treat it as not handed in")
    how.add_argument("--undo", action="store_true", help="forget earlier decisions")
    sub.add_argument("--handed-in", metavar="TIME", help="when it really arrived")
    sub = command("extend", "give an extension, before or after grading", "required")
    sub.add_argument("student", metavar="STUDENT")
    sub.add_argument("until", metavar="UNTIL", help="such as '2027-03-04 17:00'")

    sub = command("feedback", "write the feedback pages, and a zip of them for the LMS", "required")
    sub.add_argument(
        "--reveal",
        action="store_true",
        help="show concept answers although the lab is still open for someone",
    )
    sub = command("export", "write the grades", "required")
    sub.add_argument("--format", dest="layout", choices=["csv", "canvas", "moodle"], default="csv")
    sub.add_argument("--roster", metavar="CSV", type=Path, help="the LMS's own sheet, to fill in")
    sub.add_argument("--column", metavar="TITLE", help="the sheet's column for this lab")
    sub.add_argument("--auto-only", action="store_true", help="leave out written questions")
    sub.add_argument("-o", dest="output", metavar="FILE", type=Path)
