"""The command line's arguments. Nothing heavy is imported until a command runs."""

import argparse
import io
import sys
from pathlib import Path

from ..model.errors import Refusal

LAB = "a lab (05-ridge, or just ridge) for all its versions, or one version (05-ridge-B)"
EXIT_CODES = "Exit status: 0 done; 1 refused or failed; 3 done, but something needs a TA."


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *given: object, **more: object) -> None:
        from importlib import metadata

        print(f"statlabs {metadata.version('statlabs')}")
        parser.exit()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "statlabs", description="Release, grade and return the labs.", epilog=EXIT_CODES
    )
    parser.add_argument(
        "--version",
        action=_Version,
        nargs=0,
        default=argparse.SUPPRESS,
        help="show the version and exit",
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, does: str, lab: str = "") -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=does, description=does.capitalize() + ".")
        if lab:
            sub.add_argument(
                "name", metavar="LAB", nargs="?" if lab == "optional" else None, help=LAB
            )
        return sub

    sub = command("demo", "run a whole cycle with a simulated class")
    sub.add_argument("folder", metavar="DIR", type=Path, nargs="?", default=Path("demo-course"))
    sub = command("init", "start a new course")
    sub.add_argument("folder", metavar="DIR", type=Path)
    sub = command("lab", "open JupyterLab on this course; other options go to jupyter lab")
    command("status", "show where each lab stands, and the next step", "optional")

    sub = command("release", "build and verify handouts, their zips and their keys", "optional")
    sub.add_argument("--version", metavar="NAME", help="a version with its own data: LAB-NAME")
    sub.add_argument(
        "--due", metavar="TIME", help="such as '2027-03-01 23:59', in the course's zone"
    )
    sub.add_argument(
        "--redraw",
        metavar="QUESTION",
        action="append",
        default=[],
        help="new data for a question, or all",
    )
    sub.add_argument("--yes", action="store_true", help="go ahead although work is handed in")
    command("verify", "try a master on fresh draws, writing nothing", "optional")
    command("solution", "write the worked solution, to publish after the deadline", "required")
    sub = command("explain", "show the answers to concept questions, with reasons", "required")
    sub.add_argument("question", nargs="?", help="its number or id")

    sub = command("collect", "file a Canvas or Moodle zip, or a folder, in submitted/", "required")
    sub.add_argument("path", metavar="PATH", type=Path)
    sub.add_argument("--roster", metavar="CSV", type=Path, help="the LMS's sheet, or a list of ids")
    sub = command("grade", "grade what is new or has changed", "required")
    sub.add_argument(
        "-j", dest="workers", metavar="N", type=int, default=0, help="workers; default: one a core"
    )
    sub.add_argument("--force", action="store_true", help="grade everything again")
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
    command("report", "write one page on how the class did", "required")
    sub = command("export", "write the grades", "required")
    sub.add_argument("--format", dest="layout", choices=["csv", "canvas", "moodle"], default="csv")
    sub.add_argument("--roster", metavar="CSV", type=Path, help="the LMS's own sheet, to fill in")
    sub.add_argument("--column", metavar="TITLE", help="the sheet's column for this lab")
    sub.add_argument("--auto-only", action="store_true", help="leave out written questions")
    sub.add_argument("-o", dest="output", metavar="FILE", type=Path)
    return parser


def main(arguments: list[str] | None = None) -> int:
    parser = _parser()
    parsed, others = parser.parse_known_args(arguments)
    options = vars(parsed)
    if parsed.command == "lab":
        options["jupyter_options"] = others
    elif others:
        parser.error(f"unrecognised arguments: {' '.join(others)}")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name the terminal cannot show
    from . import commands

    try:
        return getattr(commands, options.pop("command"))(**options) or 0
    except (Refusal, OSError) as reason:
        print(f"statlabs: {reason}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("statlabs: stopped. Run the command again to carry on.", file=sys.stderr)
        return 130
