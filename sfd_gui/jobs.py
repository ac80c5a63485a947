"""Work off the window's thread: with progress, cancellable, and dropped once it is outdated."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import partial
from time import monotonic
from typing import Any, TypeVar

from PyQt6.QtCore import QObject, Qt, QTimer, pyqtSignal

from sfd_engine.basics import Cancelled, SfdError

T = TypeVar("T")
_PROGRESS_EVERY_S = 0.05


def describe(error: BaseException) -> str:
    """An error in words for the user."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    if isinstance(error, SfdError):
        return str(error)
    return f"{type(error).__name__}: {error}"


def delayed(parent: QObject, delay_ms: int, call: Callable[[], object]) -> QTimer:
    """A timer that makes one call, some time after it was last started."""
    timer = QTimer(parent)
    timer.setSingleShot(True)
    timer.setInterval(delay_ms)
    timer.timeout.connect(call)
    return timer


class Job:
    """What running work holds, to report progress and early results."""

    def __init__(self, worker: "Worker", stage: str) -> None:
        self.stage = stage
        self.done = 0.0
        self.cancelled = False
        self._worker = worker
        self._reported_at = monotonic()

    def check(self, *_: object) -> None:
        """The progress callback of work that nobody is waiting for."""
        if self.cancelled:
            raise Cancelled

    def progress(self, stage: str, done: float) -> None:
        self.check()
        self.stage, self.done = stage, done
        if monotonic() - self._reported_at > _PROGRESS_EVERY_S:
            self._reported_at = monotonic()
            self.post(self._worker.changed.emit)

    def post(self, callback: Callable[..., object], *arguments: Any) -> None:
        """Have the window's thread make a call, unless the job is cancelled by then."""
        if not self.cancelled:
            self._worker.posted.emit(self, partial(callback, *arguments))


class Worker(QObject):
    """One thread that runs jobs in order. Callbacks come on the window's thread."""

    changed = pyqtSignal()
    failed = pyqtSignal(str)
    posted = pyqtSignal(object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.jobs: list[Job] = []
        self.stopped = False
        self._pool = ThreadPoolExecutor(1)
        self._last: Future[None] | None = None
        self.posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)  # type: ignore[call-arg]

    def submit(
        self,
        stage: str,
        work: Callable[[Job], T],
        done: Callable[[T], object],
        failed: Callable[[Exception], object] | None = None,
    ) -> Job:
        """Queue some work. It must read only immutable inputs."""
        job = Job(self, stage)
        if self.stopped:
            return job
        self.jobs.append(job)
        self._last = self._pool.submit(self._run, job, work, done, failed)
        self.changed.emit()
        return job

    def replace(
        self,
        stage: str,
        work: Callable[[Job], T],
        done: Callable[[T], object],
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        """Queue some work in place of all earlier work."""
        self.cancel()
        self.submit(stage, work, done, failed)

    def cancel(self, only: Job | None = None) -> None:
        dropped = [job for job in self.jobs if only in (None, job)]
        for job in dropped:
            job.cancelled = True
            self.jobs.remove(job)
        if dropped:
            self.changed.emit()

    def wait(self, timeout_s: float | None) -> bool:
        """Whether the thread came to rest in time."""
        return self._last is None or not wait([self._last], timeout_s).not_done

    def _run(
        self,
        job: Job,
        work: Callable[[Job], T],
        done: Callable[[T], object],
        failed: Callable[[Exception], object] | None,
    ) -> None:
        try:
            job.check()
            job.post(self._finish, job, partial(done, work(job)))
        except Cancelled:
            job.post(self._finish, job, lambda: None)
        except Exception as error:
            job.post(self._finish, job, partial(self._fail, error, failed))

    def _deliver(self, job: Job, call: Callable[[], object]) -> None:
        if not job.cancelled:
            call()

    def _finish(self, job: Job, call: Callable[[], object]) -> None:
        self.jobs.remove(job)
        try:
            call()
        finally:
            self.changed.emit()

    def _fail(self, error: Exception, failed: Callable[[Exception], object] | None) -> None:
        if failed:
            failed(error)
        else:
            self.failed.emit(describe(error))
        if not isinstance(error, SfdError | OSError | MemoryError):
            raise error  # a fault of ours, for the exception hook to show with its traceback


class Jobs(QObject):
    """A worker for each kind of work, so that a slow kind never holds up a click."""

    changed = pyqtSignal()
    failed = pyqtSignal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.reading = Worker(self)
        self.decoding = Worker(self)
        self.whisper = Worker(self)
        self.comparing = Worker(self)
        self.writing = Worker(self)
        self.remixing = Worker(self)
        self.measuring = Worker(self)
        self.searching = Worker(self)
        self.probing = Worker(self)
        self.autosaving = Worker(self)
        self.batch = Worker(self)
        self.playing = Worker(self)
        self._shown = (self.reading, self.writing, self.decoding, self.whisper, self.comparing)
        self._all = self.findChildren(Worker)
        for worker in self._shown:
            worker.changed.connect(self.changed)
        for worker in self._all:
            worker.failed.connect(self.failed)

    @property
    def current(self) -> Job | None:
        """The job that the user is waiting for."""
        jobs = (job for worker in self._shown for job in worker.jobs)
        return next((job for job in jobs if job.stage), None)

    @property
    def idle(self) -> bool:
        return not any(worker.jobs for worker in self._all if worker is not self.playing)

    def cancel(self) -> None:
        """Stop what the user is waiting for, except that a file being written is finished."""
        for worker in self._shown:
            if worker is not self.writing:
                worker.cancel()

    def stop(self) -> None:
        for worker in self._all:
            worker.stopped = True
            if worker is not self.writing:
                worker.cancel()

    def wait(self, timeout_s: float) -> bool:
        """After `stop`, whether every thread came to rest. Writing always gets its time."""
        self.writing.wait(None)
        deadline = monotonic() + timeout_s
        return all(worker.wait(max(0.0, deadline - monotonic())) for worker in self._all)
