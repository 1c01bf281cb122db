"""Runs untrusted cells. Knows nothing of scores or the gradebook."""

import os

# A parent that has started BLAS or OpenMP threads can hang its forked child.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
