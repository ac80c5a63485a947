"""Keeps the current document's result up to date with its edits."""

from dataclasses import replace
from functools import partial
from time import sleep

from PyQt6.QtCore import QObject

from sfd_engine.corrections import doubtful_fragments, with_typed
from sfd_engine.methods.result import BACKGROUND, TARGET, Result
from sfd_gui import commands
from sfd_gui.changes import word_changes
from sfd_gui.document import LONG_S, Document
from sfd_gui.glimpse import glimpse, glimpse_frames
from sfd_gui.jobs import Job, delayed, describe
from sfd_gui.measures import Measures, Preview, measure
from sfd_gui.regions import Region
from sfd_gui.sessions import Sessions, WhisperSession
from sfd_gui.state import Edits, Outcome
from sfd_gui.workspace import Notice, Workspace

_PREVIEW_AFTER_MS = 350
_PREVIEW_UP_TO_S = 120.0  # of more, a flip that swaps the talkers would hold up the next click
_MEASURE_AFTER_S = 0.2  # of a long recording, the new words are painted first


class Decoding(QObject):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace, self._jobs = workspace, workspace.jobs
        self._sessions, self._whisper = Sessions(), WhisperSession()
        self._asked: Edits | None = None
        self._preparing: Job | None = None
        self._measured: tuple[Outcome, Result, float] | None = None
        self._previewed: Region | None = None
        self._preview_timer = delayed(self, _PREVIEW_AFTER_MS, self._preview)
        workspace.switched.connect(self._restart)
        workspace.edited.connect(self._follow_edits)
        workspace.changed.connect(self._measure)
        workspace.display_changed.connect(self._measure)
        workspace.pointed.connect(self._follow_pointer)

    def resume(self) -> None:
        self._workspace.dismiss()
        self._restart()

    def _restart(self) -> None:
        self._asked = None
        self._follow_edits()

    def cancel(self) -> None:
        self._jobs.cancel()
        document = self._workspace.document
        if document is not None and not document.finished:
            text = "Decoding was stopped, so what you see is outdated or incomplete."
            self._workspace.notify(Notice(text, "warning", "Decode", self.resume))

    def go_to_doubt(self) -> None:
        """Focus the most doubtful fragment that the user has not yet been shown."""
        document = self._workspace.document
        if document is not None and (outcome := document.outcome) is not None:
            self._jobs.searching.replace(
                "",
                lambda job: doubtful_fragments(outcome.result).tolist(),
                partial(self._show_doubt, document, outcome),
            )

    def _show_doubt(self, document: Document, outcome: Outcome, numbers: list[int]) -> None:
        if document.visited.issuperset(numbers):
            document.visited.clear()
        for number in numbers:
            if number not in document.visited:
                document.visited.add(number)
                if region := outcome.index.part(number, document.edits.forced):
                    document.reveal(*region.span_s)
                    document.select(None)
                    document.point(None)
                    document.set_focus(region)
                    return
        self._workspace.notify(Notice("Every fragment has been forced: none is left in doubt."))

    def _follow_edits(self) -> None:
        document, asked = self._workspace.document, self._asked
        if document is not None and asked is not None:
            edits = document.edits
            same_session = edits.sound is asked.sound and edits.settings == asked.settings
            # Cancelling a method's preparation would lose it, so a click waits for its end.
            if edits.decodes_like(asked) or (
                same_session and self._preparing in self._jobs.decoding.jobs
            ):
                return
        self._jobs.whisper.cancel()
        self._jobs.decoding.cancel()
        self._asked = document.edits if document else None
        self._previewed = None
        if document is None:
            return
        edits, stored = document.edits, document.stored
        if stored is not None and document.outdated and stored.answers(edits):
            document.set_outcome(replace(stored, edits=edits))
        if document.outcome is not None and document.finished:
            self._find_automatic(document, document.outcome)
        else:
            self._decode(document, edits)

    def _decode(self, document: Document, edits: Edits) -> None:
        frames = glimpse_frames(edits, document.view_s[0])

        def work(job: Job) -> Outcome:
            def early(outcome: Outcome) -> None:
                if outcome.result.decoded_frames >= (frames.stop if frames else 0):
                    job.post(self._partly_decoded, document, outcome)

            session = self._sessions.get(edits.sound, edits.settings)
            if frames and not session.prepared:
                job.post(self._glimpsed, document, glimpse(edits, frames, job.check), job)
            return session.decode(edits, job.progress, early)

        self._jobs.decoding.submit("Decoding", work, partial(self._decoded, document), self._failed)

    def _glimpsed(self, document: Document, outcome: Outcome, job: Job) -> None:
        self._preparing = job
        document.set_outcome(outcome)

    def _partly_decoded(self, document: Document, outcome: Outcome) -> None:
        document.set_outcome(outcome)
        self._preparing = None
        self._follow_edits()

    def _decoded(self, document: Document, outcome: Outcome) -> None:
        if not outcome.edits.decodes_like(document.edits):
            self._restart()
        elif outcome.edits.settings.whisper:
            self._transcribe(document, outcome)
        else:
            document.set_outcome(outcome)
            self._find_automatic(document, outcome)

    def _transcribe(self, document: Document, outcome: Outcome) -> None:
        """The mask shows at once, with the earlier words until Whisper has the new ones."""
        edits, earlier = outcome.edits, document.outcome
        same_side = earlier and earlier.edits.settings.swapped == edits.settings.swapped
        talkers = earlier.result.talkers if earlier and same_side else ()
        interim = replace(outcome.result, talkers=talkers)
        document.set_outcome(replace(outcome, result=interim, complete=False))

        def done(heard: Result) -> None:
            automatic = heard if outcome.automatic is outcome.result else None
            document.set_outcome(finished := replace(outcome, result=heard, automatic=automatic))
            self._find_automatic(document, finished)

        def failed(error: Exception) -> None:
            self._asked = None
            settings = replace(edits.settings, whisper=None)
            back = partial(commands.set_settings, document, "change recogniser", settings)
            self._workspace.notify(Notice(describe(error), "error", "Use the built-in words", back))

        self._jobs.whisper.replace(
            "Transcribing",
            lambda job: self._whisper.hear(edits, outcome.result, job.progress),
            done,
            failed,
        )

    def _find_automatic(self, document: Document, outcome: Outcome) -> None:
        """This also readies the decoder of a reopened analysis, without touching its words."""
        if outcome.automatic is not None:
            return
        edits = outcome.edits

        def show(automatic: Result) -> None:
            document.set_outcome(replace(outcome, automatic=automatic))

        def decoded(automatic: Result) -> None:
            if automatic.model_hash != outcome.result.model_hash and not edits.settings.whisper:
                return
            if edits.settings.whisper and document.has_forced:
                hear = self._whisper.hear
                self._jobs.whisper.replace(
                    "", lambda job: hear(edits, automatic, job.check), show, lambda error: None
                )
            else:
                show(automatic if document.has_forced else outcome.result)

        def work(job: Job) -> Result:
            session = self._sessions.get(edits.sound, edits.settings)
            return session.automatic(edits, job.check)

        self._jobs.decoding.submit("", work, decoded, lambda error: None)

    def _failed(self, error: Exception) -> None:
        document = self._workspace.document
        notice = Notice(describe(error), "error")
        if document is not None and document.undo_stack.canUndo():
            notice = replace(notice, button="Undo", action=document.undo_stack.undo)
        self._workspace.notify(notice)

    def _measure(self) -> None:
        document, criterion_db = self._workspace.document, self._workspace.display.criterion_db
        if document is None or document.outcome is None or document.result is None:
            return
        outcome, shown = document.outcome, document.result
        whole = shown.decoded_frames == document.frame_count
        if (outcome, shown, criterion_db) != self._measured and whole:
            self._measured, short = (outcome, shown, criterion_db), document.duration_s <= LONG_S
            if short and document.measures is not None:  # quicker than painting twice
                self._jobs.measuring.cancel()
                document.set_measures(measure(outcome, shown, criterion_db))
                return

            def work(job: Job) -> Measures:
                sleep(0 if short else _MEASURE_AFTER_S)
                job.check()
                return measure(outcome, shown, criterion_db)

            self._jobs.measuring.replace("", work, document.set_measures)

    def _follow_pointer(self) -> None:
        document = self._workspace.document
        region = document.inspected if document else None
        if document and document.duration_s > _PREVIEW_UP_TO_S:
            return
        if region is not None and not region.same_as(self._previewed):
            self._previewed = region
            self._preview_timer.start()

    def _preview(self) -> None:
        document = self._workspace.document
        region = document.inspected if document else None
        if document is None or region is None or not document.finished or document.settings.whisper:
            return
        edits, shown = document.edits, document.result
        if shown is None or self._jobs.decoding.jobs or document.showing_automatic:
            self._previewed = None
            return

        def work(job: Job) -> Preview:
            share = region.values(shown.soft_mask).mean()
            forced = region.labelled(edits.forced, BACKGROUND if share > 0.5 else TARGET)
            decoder = self._sessions.get(edits.sound, edits.settings).decoder
            flipped = with_typed(decoder.decode(forced, job.check), edits.typed)
            return Preview(region, word_changes(shown, flipped))

        self._jobs.decoding.submit("", work, document.set_preview)
