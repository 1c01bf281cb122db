"""An IPython shell without a kernel, which collects each cell's output."""

import base64
import contextlib
import io
import subprocess
import sys
import traceback
from pathlib import Path
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from IPython.external.pickleshare import PickleShareDB
from traitlets.config import Config

from ..model.cells import MOST_OUTPUTS, Output


class _Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, shell: "Shell", kind: Output.Kind) -> None:
        self.shell, self.kind = shell, kind

    def write(self, text: str) -> int:
        self.shell.add_text(self.kind, text)
        return len(text)


class _Publisher(DisplayPublisher):
    shell: Any

    def publish(self, data: Any, *args: Any, **kwargs: Any) -> None:
        self.shell.add_display(data)

    def clear_output(self, wait: bool = False) -> None:
        self.shell.outputs.clear()


class _ResultHook(DisplayHook):
    shell: Any

    def write_output_prompt(self) -> None:
        """A notebook has no Out[n] prompt in its text."""

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        if "text/plain" in format_dict and "image/png" not in format_dict:
            self.shell.add_result(format_dict["text/plain"])
        else:
            self.shell.add_display(format_dict)


def _as_png(figure: Any) -> bytes:
    png = io.BytesIO()
    figure.set_dpi(72)
    figure.canvas.print_png(png)
    return png.getvalue()


class Shell(InteractiveShell):
    outputs: list[Output]
    error: BaseException | None = None  # that ended the latest cell
    text_left = 0
    scratch: Path | None = None

    @classmethod
    def create(cls) -> "Shell":
        config = Config()
        config.HistoryManager.enabled = False
        config.InteractiveShell.colors = "nocolor"
        shell = cls.instance(
            config=config, display_pub_class=_Publisher, displayhook_class=_ResultHook
        )
        shell.outputs = []
        formatter: Any = shell.display_formatter
        formatter.mimebundle_formatter.enabled = False
        shell.run_line_magic("load_ext", "storemagic")  # as a kernel does
        shell._use_backend("inline")
        return shell

    def _use_backend(self, backend: str) -> None:
        import matplotlib.pyplot as plt

        InteractiveShell.enable_matplotlib(self, backend)
        # Between them, this hook and IPython's own formatter would draw each figure three times.
        plt.uninstall_repl_displayhook()
        formatter: Any = self.display_formatter
        formatter.formatters["image/png"].for_type(plt.Figure, _as_png)

    def enable_matplotlib(self, gui: Any = None) -> tuple[None, str]:
        """Every backend but the inline one keeps a figure open from cell to cell, as Agg does."""
        import matplotlib

        backend = "inline" if gui in (None, "auto", "inline") else "agg"
        if backend not in matplotlib.get_backend().lower():
            self._use_backend(backend)
        return None, backend

    @property  # type: ignore[misc]
    def db(self) -> Any:
        """Where %store and %cd keep values. IPython's own folder is closed to confined code."""
        return PickleShareDB(self.scratch / ".stored") if self.scratch else {}

    def run(
        self, source: str, most_text: int = 20_000, shown: bool = True, drawn: bool = True
    ) -> list[Output]:
        self.outputs, self.error, self.text_left = [], None, most_text
        formatter: Any = self.display_formatter
        formatter.active_types = ["text/plain", *(["image/png"] if drawn else [])] if shown else []
        out: Any = _Stream(self, Output.Kind.STDOUT)
        err: Any = _Stream(self, Output.Kind.STDERR)
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            self.run_cell(source, store_history=True)
        return self.outputs

    def _clip(self, text: str) -> str:
        kept = text[: max(self.text_left, 0)]
        if 0 <= self.text_left < len(text):
            kept += "\n[The rest of this cell's output was cut.]\n"
        self.text_left -= len(text)
        return kept

    def add_text(self, stream: Output.Kind, text: str) -> None:
        if not (kept := self._clip(text)):
            return
        if self.outputs and self.outputs[-1].kind is stream:
            self.outputs[-1] = Output(stream, self.outputs[-1].content + kept)
        elif len(self.outputs) < MOST_OUTPUTS:
            self.outputs.append(Output(stream, kept))

    def add_result(self, text: str) -> None:
        """A short one is always kept, as a test cell's result may be its score."""
        self.outputs.append(
            Output(Output.Kind.RESULT, text if len(text) < 30 else self._clip(text))
        )

    def add_display(self, data: Any) -> None:
        png = data.get("image/png", "")
        png = base64.b64encode(png).decode() if isinstance(png, bytes) else png
        if len(self.outputs) >= MOST_OUTPUTS:
            return
        if (picture := Output(Output.Kind.PNG, png)).is_a_fit_picture:
            self.outputs.append(picture)
        else:
            text = self._clip(str(data.get("text/plain", "")))
            self.outputs.append(Output(Output.Kind.TEXT, text))

    def showtraceback(self, *args: Any, **kwargs: Any) -> None:
        # IPython's own formatting takes longer than most answers do.
        self.error = error = sys.exception()
        frames = traceback.walk_tb(error.__traceback__ if error else None)
        lines = [line for frame, line in frames if frame.f_globals is self.user_global_ns]
        name, text = type(error).__name__, str(error)[:1000]
        where = f" (line {lines[0]} of the cell)" if lines else ""
        self.outputs.append(Output(Output.Kind.ERROR, f"{name}: {text}{where}", name))

    def _format_exception_for_storage(self, *args: Any, **kwargs: Any) -> Any:
        """The history would keep a formatted traceback, which is as slow."""
        return {"ename": "", "evalue": "", "traceback": []}

    def showsyntaxerror(self, *args: Any, **kwargs: Any) -> None:
        self.showtraceback()

    def showindentationerror(self) -> None:
        self.showtraceback()

    def enable_gui(self, gui: Any = None) -> None:
        """There is no event loop to start."""

    def ask_exit(self) -> None:
        raise SystemExit("exit() ends this cell only")

    def system(self, cmd: str) -> None:
        command = self.var_expand(cmd, depth=1)
        with subprocess.Popen(
            command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace"
        ) as process:
            while process.stdout and (text := process.stdout.read(65536)):
                self.add_text(Output.Kind.STDOUT, text)
