"""Run tasks through joblib: on threads, unless the user's `parallel_config` says otherwise."""

import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from contextvars import ContextVar
from itertools import chain, islice
from typing import TypeVar

import joblib

Item = TypeVar("Item")
Result = TypeVar("Result")

_inside_task = ContextVar("inside_task", default=False)


def results(task: Callable[[Item], Result], items: Iterable[Item]) -> Generator[Result, None, None]:
    """Yield `task(item)` for each item, in order. Closing the generator drops the rest.

    A call made inside a task runs serially, since the cores are already busy.
    """
    remaining = iter(items)
    head = list(islice(remaining, 2))
    if len(head) < 2 or _inside_task.get():
        yield from map(task, chain(head, remaining))
        return
    workers = joblib.parallel.get_active_backend()[1] or -1
    pool = joblib.Parallel(workers, prefer="threads", return_as="generator", batch_size=1)
    outputs = pool(joblib.delayed(_run)(task, item) for item in chain(head, remaining))
    try:
        while (output := next(outputs, None)) is not None:
            yield output[0]
    finally:
        with warnings.catch_warnings():
            # joblib warns of the cancelled tasks, but stopping early is what was asked for.
            warnings.simplefilter("ignore", UserWarning)
            outputs.close()


def batches(total: int, size: int) -> Iterator[slice]:
    """Yield consecutive slices of at most `size` items that cover `total`."""
    return (slice(start, min(start + size, total)) for start in range(0, total, size))


def _run(task: Callable[[Item], Result], item: Item) -> tuple[Result]:
    token = _inside_task.set(True)
    try:
        return (task(item),)
    finally:
        _inside_task.reset(token)
