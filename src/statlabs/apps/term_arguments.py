"""The arguments of the commands in term_commands.py."""

from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path

from ..model.lms import Lms

STUDENT = "any of their ids; where two students share one, say its kind, as in login:ann"


def _add_reason(sub: ArgumentParser) -> None:
    sub.add_argument("--reason", metavar="TEXT", help="kept in the history; the student sees it")


def add_term_commands(command: Callable[..., ArgumentParser]) -> None:
    sub = command("roster", "list the students and their ids, or enrol those on a sheet")
    sub.add_argument("sheet", metavar="CSV", type=Path, nargs="?")
    sub.add_argument(
        "--same",
        metavar=("STUDENT", "OTHER"),
        nargs=2,
        help="they are one person; OTHER is a student, or a new id such as email:ann@example.edu",
    )

    sub = command("collect", "file an LMS's zip, a folder or one notebook", "required")
    sub.add_argument("path", metavar="PATH", type=Path)
    sub.add_argument("--roster", metavar="CSV", type=Path, help="the LMS's sheet, or a list of ids")
    whose = sub.add_mutually_exclusive_group()
    whose.add_argument(
        "--student",
        dest="students",
        metavar="ID",
        action="append",
        default=[],
        help="all of PATH is this student's hand-in; repeat it for a group",
    )
    whose.add_argument(
        "--assign",
        metavar="NAME=ID[,ID]",
        action="append",
        default=[],
        help="say whose one hand-in of the download is",
    )
    sub.add_argument(
        "--replace",
        metavar="ID",
        action="append",
        default=[],
        help="take this student's hand-in, or all, even if a later one is here",
    )
    sub.add_argument("--handed-in", metavar="TIME", help="with --student: when it arrived")
    sub.add_argument(
        "--format", dest="lms", type=Lms, choices=list(Lms), help="default: by the files' names"
    )
    _add_reason(sub)

    sub = command("mark", "open the marking page; other options go to jupyter lab", "required")
    sub.set_defaults(module="marking")
    how = sub.add_mutually_exclusive_group()
    how.add_argument(
        "--split", metavar="N", type=int, help="write what waits as N files, for N TAs"
    )
    how.add_argument(
        "--import", dest="files", metavar="FILE", type=Path, nargs="+", help="take in their marks"
    )
    sub.add_argument("--names", action="store_true", help="with --split: put names in the files")

    sub = command("review", "list or decide the answers that grading left to a TA", "required")
    sub.add_argument("case", metavar="CASE", nargs="?", help="as listed, or a question's id")
    sub.add_argument("--student", metavar="ID", help="decide for this student alone")
    how = sub.add_mutually_exclusive_group()
    how.add_argument("--accept", action="store_true", help="give the marks that were at stake")
    how.add_argument("--reject", action="store_true", help="keep the automatic marks")
    _add_reason(sub)

    sub = command("settle", "decide about one student's hand-in, or lack of one", "required")
    sub.add_argument("student", metavar="STUDENT", help=STUDENT)
    how = sub.add_mutually_exclusive_group()
    how.add_argument("--use", metavar="FILE", type=Path, help="grade this notebook instead")
    how.add_argument("--score", metavar="N", type=float, help="set the total, before any penalty")
    how.add_argument("--ignore", action="store_true", help="treat it as not handed in")
    how.add_argument("--excuse", action="store_true", help="the lab does not count for them")
    how.add_argument("--undo", action="store_true", help="forget earlier decisions")
    sub.add_argument("--handed-in", metavar="TIME", help="when it really arrived")
    sub.add_argument("--group", action="store_true", help="decide the same for their teammates")
    _add_reason(sub)

    sub = command("extend", "give an extension, before or after grading", "required")
    sub.add_argument("student", metavar="STUDENT", help=STUDENT)
    sub.add_argument("until", metavar="UNTIL", help="such as '2027-03-04 17:00'")
    _add_reason(sub)

    sub = command("history", "show who decided what, when and why", "required")
    sub.add_argument("student", metavar="STUDENT", nargs="?", help=STUDENT)

    sub = command("export", "write the grades", "optional")
    sub.add_argument("--term", action="store_true", help="every assignment, and a weighted total")
    sub.add_argument(
        "--drop-lowest", metavar="N", type=int, default=0, help="with --term; never an exam"
    )
    sub.add_argument(
        "--missing-zero", action="store_true", help="with --term: count missing work as 0"
    )
    layouts = ["csv", *(lms.value for lms in Lms if lms is not Lms.PLAIN), "sheet"]
    sub.add_argument(
        "--format", dest="layout", choices=layouts, help="default: csv, or sheet with --id-column"
    )
    sub.add_argument("--roster", metavar="CSV", type=Path, help="the LMS's own sheet, to fill in")
    sub.add_argument("--column", metavar="TITLE", help="the sheet's column for this lab")
    sub.add_argument("--id-column", metavar="TITLE", help="in any other sheet, the students' ids")
    sub.add_argument("--out-of", metavar="N", type=float, help="scale the sheet's grades to this")
    sub.add_argument("--auto-only", action="store_true", help="leave out written questions")
    sub.add_argument("--no-penalty", action="store_true", help="leave lateness to the LMS")
    sub.add_argument("-o", dest="output", metavar="FILE", type=Path)

    sub = command("feedback", "write the feedback pages, and a zip of them for the LMS", "required")
    sub.add_argument(
        "--reveal",
        action="store_true",
        help="show concept answers although the lab is still open for someone",
    )
