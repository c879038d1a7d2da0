"""Threads for compiled code, which releases the interpreter's lock."""

from collections.abc import Callable, Sequence
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")


def on_every_core(work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
    """Each job's result, in order, on as many threads as this process is allowed cores."""
    if len(jobs) == 1:
        return [work(jobs[0])]
    from concurrent.futures import ThreadPoolExecutor

    from joblib import cpu_count  # slow to import, and small batches do not need it

    with ThreadPoolExecutor(cpu_count()) as threads:
        return list(threads.map(work, jobs))
