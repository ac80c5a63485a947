"""Other tools that the speed benchmark runs beside SFD. Each maps a recording to its words."""

import os
from collections.abc import Callable
from pathlib import Path

import numpy as np
import soxr

from sfd_engine.audio.recording import Recording
from sfd_engine.whisper import download

Recogniser = Callable[[Recording], list[str]]
TIDIGITS = Path("/usr/share/pocketsphinx/test/data/tidigits")  # Debian's pocketsphinx-testdata


def _at_16_khz(recording: Recording) -> np.ndarray:
    samples = soxr.resample(recording.samples, recording.rate_hz, 16000)
    return 0.5 * samples / np.abs(samples).max()


def whisper_small_reference() -> Recogniser:
    """As Hugging Face's transformers runs it: float32 and greedy, on all cores."""
    import torch
    from transformers import WhisperForConditionalGeneration, WhisperProcessor, logging

    torch.set_num_threads(os.cpu_count() or 1)
    logging.set_verbosity_error()
    processor = WhisperProcessor.from_pretrained("openai/whisper-small")
    model = WhisperForConditionalGeneration.from_pretrained("openai/whisper-small")

    def recognise(recording: Recording) -> list[str]:
        inputs = processor(_at_16_khz(recording), sampling_rate=16000, return_tensors="pt")
        tokens = model.generate(inputs.input_features, language="en", max_new_tokens=40)
        return processor.batch_decode(tokens, skip_special_tokens=True)[0].split()

    return recognise


def whisper_small_int8() -> Recogniser:
    """As faster-whisper runs it: 8-bit and greedy, on all cores."""
    from faster_whisper import WhisperModel

    threads = os.cpu_count() or 1
    model = WhisperModel(str(download("small")), "cpu", compute_type="int8", cpu_threads=threads)

    def recognise(recording: Recording) -> list[str]:
        segments, _ = model.transcribe(
            _at_16_khz(recording),
            "en",
            beam_size=1,
            temperature=0,
            without_timestamps=True,
            condition_on_previous_text=False,
            max_new_tokens=round(20 + 6 * min(30, recording.duration_s)),
        )
        return " ".join(segment.text for segment in segments).split()

    return recognise


def pocketsphinx() -> Recogniser:
    """Its TIDIGITS model, with the default settings."""
    from pocketsphinx import Decoder

    decoder = Decoder(
        hmm=str(TIDIGITS / "hmm"),
        lm=str(TIDIGITS / "lm" / "tidigits.lm.bin"),
        dict=str(TIDIGITS / "lm" / "tidigits.dic"),
        loglevel="FATAL",
    )

    def recognise(recording: Recording) -> list[str]:
        decoder.start_utt()
        decoder.process_raw((32767 * _at_16_khz(recording)).astype("<i2").tobytes(), full_utt=True)
        decoder.end_utt()
        return decoder.hyp().hypstr.split() if decoder.hyp() else []

    return recognise
