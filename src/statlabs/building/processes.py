"""Runs an author's code in a process of its own, so that one lab leaves nothing for the next."""

import multiprocessing
import os
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import TypeVar

from ..sandbox import ONE_THREAD

Made = TypeVar("Made")


def in_a_new_process(work: Callable[..., Made], *given: object) -> Made:
    context = multiprocessing.get_context("forkserver" if sys.platform == "linux" else "spawn")
    context.set_forkserver_preload([f"{__package__}.preloaded"])
    with ProcessPoolExecutor(1, context, _start, (dict(os.environ),)) as pool:
        return pool.submit(work, *given).result()


def _start(environment: dict[str, str]) -> None:
    from threadpoolctl import threadpool_limits

    os.environ.update(environment | ONE_THREAD)
    threadpool_limits(1)
