"""Speak sentences.txt with three Piper voices, which the grouping network never heard.

    pip install piper-tts huggingface-hub
    python benchmarks/speak_sentences.py OUT_DIR

It writes a Kaldi data directory at 22.05 kHz. Each voice says a third of the sentences.
"""

from pathlib import Path

import click
import numpy as np
import soundfile
from huggingface_hub import hf_hub_download
from piper import PiperVoice

VOICES = {
    "ljspeech": ("f", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"),
    "john": ("m", "en/en_US/john/medium/en_US-john-medium.onnx"),
    "cori": ("f", "en/en_GB/cori/high/en_GB-cori-high.onnx"),
}


@click.command(help=__doc__)
@click.argument("out", type=click.Path(path_type=Path))
def main(out: Path) -> None:
    sentences = Path(__file__).with_name("sentences.txt").read_text("utf-8").splitlines()
    out.mkdir(parents=True, exist_ok=True)
    tables: dict[str, list[str]] = {"wav.scp": [], "text": [], "utt2spk": [], "spk2gender": []}
    for first, (name, (gender, file)) in enumerate(VOICES.items()):
        files = (hf_hub_download("rhasspy/piper-voices", own) for own in (file, f"{file}.json"))
        voice = PiperVoice.load(*files)
        tables["spk2gender"].append(f"{name} {gender}")
        for index in range(first, len(sentences), len(VOICES)):
            key = f"{name}-{index:02}"
            chunks = [chunk.audio_float_array for chunk in voice.synthesize(sentences[index])]
            soundfile.write(out / f"{key}.flac", np.concatenate(chunks), voice.config.sample_rate)
            tables["wav.scp"].append(f"{key} {key}.flac")
            tables["text"].append(f"{key} {sentences[index]}")
            tables["utt2spk"].append(f"{key} {name}")
    for table, lines in tables.items():
        (out / table).write_text("\n".join(lines) + "\n", "utf-8")


if __name__ == "__main__":
    main()
