"""Shares work among forked processes."""

from __future__ import annotations

import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from ptxgen.errors import InputError

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def each(work: Callable[[_Item], _Result], items: Sequence[_Item], processes: int) -> Iterator[tuple[_Item, _Result]]:
    """Each item with its result, in order. With fewer than two `processes`, this one does the work.

    A forked worker starts with all that is loaded here, so `work` may be a closure. Items and results are pickled.
    """
    if processes < 2:
        yield from ((item, work(item)) for item in items)
        return
    # Imported here, since a render after one edit has no use for them.
    import multiprocessing
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("fork"), _start_worker, (work,))
    try:
        yield from zip(items, pool.map(_work, items), strict=True)
    except BrokenExecutor:
        raise InputError.of("a worker process was killed, perhaps for lack of memory; `render` has --jobs 1") from None
    finally:
        pool.shutdown(cancel_futures=True)


_work_of_worker: Callable[[Any], Any]


def _start_worker(work: Callable[[Any], Any]) -> None:
    import multiprocessing

    def end_with_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)

    global _work_of_worker
    _work_of_worker = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears Ctrl-C too, and ends the pool
    threading.Thread(target=end_with_parent, daemon=True).start()


def _work(item: object) -> Any:
    return _work_of_worker(item)
