"""Running one function on many items, on all cores."""

import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import contextmanager
from functools import partial
from time import monotonic, sleep
from typing import Any, TypeVar

from sfd_engine.basics import Progress, SfdError, no_progress

_Item = TypeVar("_Item")
_Value = TypeVar("_Value")

_POLL_S = 0.1
_QUEUEING_S = 1.0
_AUDIO_PER_WORKER_S = 45.0  # less is decoded sooner than a process starts
_AUDIO_AT_ONCE_S = 4 * 3600.0  # bounds the memory of all workers together
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def worker_count(durations_s: Sequence[float], jobs: int | None = None) -> int:
    """`jobs` if given; else every core, unless the audio is too short or too long for that."""
    if jobs or len(durations_s) < 2:
        return max(1, min(jobs or 1, len(durations_s)))
    worthwhile = min(len(durations_s), int(sum(durations_s) / _AUDIO_PER_WORKER_S))
    if worthwhile < 2:
        return 1
    from joblib import cpu_count

    return max(1, min(cpu_count(), worthwhile, int(_AUDIO_AT_ONCE_S / max(durations_s))))


def run_all(
    work: Callable[[_Item, Progress], _Value],
    items: Sequence[_Item],
    workers: int,
    progress: Progress,
    on_done: Callable[[int, _Value], None],
) -> None:
    """Call `on_done` with each item's index and value, in the order in which they finish.

    `progress` is called several times a second. Any exception, from it or Ctrl+C, ends the workers.
    """
    if workers == 1:
        for index, item in enumerate(items):
            _report(progress, index, len(items))
            value = work(item, partial(_report, progress, index, len(items)))
            with _interrupt_deferred():
                on_done(index, value)
        return
    from joblib.externals.loky import ProcessPoolExecutor

    pool = ProcessPoolExecutor(workers, initializer=_leave_interrupts_to_parent, env=_ONE_THREAD)
    waiting: Iterator[tuple[int, _Item]] = enumerate(items)
    running: dict[Future[_Value], int] = {}
    finished = 0
    try:
        while finished < len(items):
            while len(running) < 2 * workers and (entry := next(waiting, None)):
                # The first item starts the workers, which inherit this while they load.
                with _on_interrupt(signal.SIG_IGN) if not entry[0] else _interrupt_deferred():
                    running[pool.submit(work, entry[1], no_progress)] = entry[0]
            for future in wait(running, _POLL_S, FIRST_COMPLETED).done:
                with _interrupt_deferred():
                    on_done(running.pop(future), future.result())
                finished += 1
            _report(progress, finished, len(items))
    except BrokenExecutor as error:
        raise SfdError(
            "a worker process was ended, most likely for want of memory: use fewer --jobs"
        ) from error
    finally:
        # loky's manager thread crashes if it is shut down before it has queued every item.
        give_up = monotonic() + _QUEUEING_S
        while monotonic() < give_up and not all(f.running() or f.done() for f in running):
            sleep(0.002)
        pool.shutdown(kill_workers=finished < len(items))


def _report(progress: Progress, done: int, count: int, stage: str = "", part: float = 0.0) -> None:
    progress(stage if count == 1 else f"{done} of {count} done", (done + part) / count)


def _leave_interrupts_to_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


@contextmanager
def _on_interrupt(handler: Any) -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():  # which alone gets signals
        yield
        return
    previous = signal.signal(signal.SIGINT, handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)


@contextmanager
def _interrupt_deferred() -> Iterator[None]:
    """Let Ctrl+C wait for the end of a block, so that a finished item is kept whole."""
    received = []
    with _on_interrupt(lambda number, frame: received.append(number)):
        yield
    if received:
        signal.raise_signal(signal.SIGINT)
