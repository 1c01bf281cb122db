"""The command line's arguments. Nothing heavy is imported until a command runs."""

import argparse
import atexit
import gc
import io
import sys
from functools import partial
from importlib import import_module
from pathlib import Path

from ..model.errors import Refusal
from .term_arguments import add_term_commands

LAB = "an assignment (05-ridge, or just ridge) for all its versions, or one version (05-ridge-B)"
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

    def command(
        name: str, does: str, lab: str = "", module: str = "commands"
    ) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=does, description=f"{does[0].upper()}{does[1:]}.")
        sub.set_defaults(module=module)
        if lab:
            sub.add_argument(
                "name", metavar="LAB", nargs="?" if lab == "optional" else None, help=LAB
            )
        return sub

    def takes_a_language(sub: argparse.ArgumentParser) -> None:
        sub.add_argument("--language", metavar="CODE", help="zh-TW or en; default: the course's")

    sub = command("demo", "run a whole cycle with a simulated class")
    sub.add_argument("folder", metavar="DIR", type=Path, nargs="?", default=Path("demo-course"))
    sub = command("init", "start a new course")
    sub.add_argument("folder", metavar="DIR", type=Path)
    sub = command("lab", "open JupyterLab on this course; other options go to jupyter lab")
    command("status", "show where each lab stands, and the next step", "optional")

    command("questions", "list the questions' ids, levels, minutes and points", "optional")
    sub = command("upgrade", "bring the course to the installed labs, keeping your changes")
    sub.add_argument("names", metavar="LAB", nargs="*", help="take these too, although released")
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
    takes_a_language(sub)
    sub = command("translate", "list in translations/ what is left to translate", "optional")
    takes_a_language(sub)
    command("verify", "try a master on fresh draws, writing nothing", "optional")
    command("solution", "write the worked solution, to publish after the deadline", "required")
    sub = command("explain", "show the answers to concept questions, with reasons", "required")
    sub.add_argument("question", nargs="?", help="its number or id")

    sub = command("site", "write a public site of the released labs", module="public_commands")
    sub.add_argument("names", metavar="LAB", nargs="*", help="only these; default: all the labs")
    sub.add_argument("--to", metavar="DIR", type=Path, help="default: site/ in the course")
    sub.add_argument("--title", default="", help="the site's heading")
    takes_a_language(sub)
    sub = command("study", "write the labs for learning on your own", module="public_commands")
    sub.add_argument("names", metavar="LAB", nargs="*", help="only these; default: all")
    sub.add_argument("--to", metavar="DIR", type=Path, default="my-labs", help="default: my-labs")
    takes_a_language(sub)

    sub = command("grade", "grade what is new or has changed", "required")
    sub.add_argument(
        "-j", dest="workers", metavar="N", type=int, default=0, help="workers; default: one a core"
    )
    sub.add_argument("--force", action="store_true", help="grade everything again")
    command("add-colab", "add the library versions of Colab to the grader, for a second try")
    add_term_commands(partial(command, module="term_commands"))
    command("report", "write one page on how the class did on a lab, or in the term", "optional")
    command("similar", "list hand-ins that share rare work; no mark changes", "required")
    return parser


def main(arguments: list[str] | None = None) -> int:
    parser = _parser()
    parsed, others = parser.parse_known_args(arguments)
    options = vars(parsed)
    if parsed.command in ("lab", "mark"):
        options["jupyter_options"] = others
    elif others:
        parser.error(f"unrecognised arguments: {' '.join(others)}")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name the terminal cannot show
    gc.set_threshold(200_000, 50)  # a term is millions of small records, and no sweep frees them
    atexit.register(gc.freeze)  # nor need the last one, as Python ends
    commands = import_module(f".{options.pop('module')}", __package__)

    try:
        return getattr(commands, options.pop("command").replace("-", "_"))(**options) or 0
    except (Refusal, OSError) as reason:
        print(f"statlabs: {reason}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("statlabs: stopped. Run the command again to carry on.", file=sys.stderr)
        return 130
