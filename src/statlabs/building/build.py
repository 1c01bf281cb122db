"""Runs a master from top to bottom, in a process of its own, and returns what a release needs."""

import contextlib
import os
import tempfile
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..labcheck.question import Inputs, Question
from ..model.cells import Output, Role
from ..model.key import Draw, Footprint
from ..model.names import names_in
from .blocks import Block, MasterCell, cell_fault
from .footprints import Watch
from .master import Master, read_master
from .processes import in_a_new_process

# The inputs to keep, by question and then by draw.
Frozen = dict[str, dict[Draw, Inputs]]
RUN_AS_THEY_STAND = (Role.SETUP, Role.EXAMPLE, Role.DECLARATION, Role.AUTHOR)


@dataclass
class Build:
    instances: dict[Draw, dict[str, Question]] = field(default_factory=dict)
    rubrics: dict[str, str] = field(default_factory=dict)
    example_outputs: dict[str, list[Output]] = field(default_factory=dict)  # by cell
    footprints: dict[str, Footprint] = field(default_factory=dict)
    results: dict[str, object] = field(default_factory=dict)  # from lab.reference
    quoted: set[str] = field(default_factory=set)
    rejected_draws: dict[str, list[str]] = field(default_factory=dict)


def build(
    path: Path, seed: str, secret: str, frozen: Frozen, left_out: Collection[str] = ()
) -> Build:
    return in_a_new_process(_build, path.resolve(), seed, secret, frozen, left_out)


def _build(path: Path, seed: str, secret: str, frozen: Frozen, left_out: Collection[str]) -> Build:
    master = read_master(path)
    seeds = {draw: f"{seed}/{draw}/{secret if draw.is_secret else ''}" for draw in Draw}
    blocks = {
        block.answer.number: block
        for block in master.blocks
        if block.check and block.id not in left_out
    }
    with tempfile.TemporaryDirectory() as profile, contextlib.chdir(path.parent):
        os.environ["IPYTHONDIR"] = profile
        builder = _Builder(master)
        for cell in master.cells:
            if cell.role in RUN_AS_THEY_STAND:
                builder.run(cell)
            if cell.role is not Role.TEXT:
                builder.require_lab(cell)
            if block := blocks.get(cell.number):
                builder.verify(block, seeds, frozen.get(block.id, {}))
    built, lab = builder.built, builder.shell.user_ns["lab"]
    _check_names(master)
    built.rubrics, built.results, built.quoted = lab.rubrics, lab.results, lab.quoted
    return built


class _Builder:
    def __init__(self, master: Master) -> None:
        from ..sandbox.shell import Shell

        self.master, self.shell = master, Shell.create()
        self.built = Build({draw: {} for draw in Draw})
        self.setup: dict[str, Any] = {"__name__": "__main__"}  # what only the setup cells define

    def run(self, cell: MasterCell) -> None:
        watch, footprints = None, self.built.footprints
        if cell.role is Role.EXAMPLE:
            watch = Watch(cell.source, self.shell.user_ns, self.setup, footprints.values())
        outputs = self.shell.run(cell.source)
        for output in outputs:
            if output.kind is Output.Kind.ERROR:
                raise cell_fault(self.master.lab, cell, output.content)
            if output.kind is Output.Kind.STDERR:
                raise cell_fault(self.master.lab, cell, f"it warns: {output.content.strip()}")
        if watch:
            self.built.example_outputs[cell.id] = outputs
            if footprint := watch.footprint():
                footprints[cell.id] = footprint
        if cell.role is Role.SETUP:
            exec(self.shell.transform_cell(cell.source), self.setup)

    def require_lab(self, cell: MasterCell) -> None:
        from .author import Lab

        if not isinstance(self.shell.user_ns.get("lab"), Lab):
            problem = "the first code cell must create lab = Lab(...)."
            raise cell_fault(self.master.lab, cell, problem)

    def verify(self, block: Block, seeds: dict[Draw, str], frozen: dict[Draw, Inputs]) -> None:
        from .references import Verifier
        from .scored import ScoredVerifier

        lab = self.shell.user_ns["lab"]
        if block.id not in lab._questions:
            raise cell_fault(self.master.lab, block.declaration, "move it above the answer cell.")
        kind = ScoredVerifier if lab._questions[block.id].is_scored else Verifier
        verifier = kind(self.master.lab, lab, block, self.setup)
        with contextlib.redirect_stdout(None):
            for draw, question in verifier.instances(seeds, frozen).items():
                self.built.instances[draw][block.id] = question
        self.built.rejected_draws[block.id] = verifier.rejected


def _check_names(master: Master) -> None:
    """In one notebook, questions and worked examples must not overwrite each other's values."""
    shared, set_so_far, taken = set[str](), set[str](), set[str]()
    for cell in master.cells:
        names = names_in(cell.source)
        if cell.role is Role.SETUP:
            shared |= names.binds
        elif cell.role in RUN_AS_THEY_STAND:
            shared |= (names.reads | names.quoted) & set_so_far
            set_so_far |= names.binds
        if cell.role is Role.EXAMPLE:
            taken |= names.binds
    for block in master.blocks:
        if not block.check:
            continue
        others = {other.declared.variable for other in master.blocks if other is not block}
        variable = block.declared.variable
        if variable in taken | others:
            problem = f"{variable} is set elsewhere too. Rename it."
            raise cell_fault(master.lab, block.declaration, problem)
        for code in (block.solution, *(variant.body for variant in block.variants)):
            names = names_in(code)
            if clash := ", ".join(sorted((names.binds | names.edits) & (shared | others))):
                problem = f"its code sets {clash}, which other cells need. Rename it."
                raise cell_fault(master.lab, block.answer, problem)
