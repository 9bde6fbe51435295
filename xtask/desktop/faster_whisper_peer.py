"""faster_whisper_peer.py MODEL THREADS FILE...: faster-whisper, printing as `omatronctl transcribe --json`.

It runs at its fastest usual settings: int8, greedy, with its VAD, and told the language.
"""

import json
import subprocess
import sys
import time

import numpy
from faster_whisper import WhisperModel


def transcribe(model: WhisperModel, file: str) -> str:
    # Its own reader of files fails with the current PyAV.
    sound = subprocess.check_output(["sox", "-V1", file, "-r16000", "-c1", "-tf32", "-"])
    samples = numpy.frombuffer(sound, numpy.float32)
    start = time.perf_counter()
    segments, _ = model.transcribe(samples, language="en", beam_size=1, vad_filter=True)
    text = "".join(segment.text for segment in segments).strip()
    return json.dumps({"file": file, "text": text, "ms": (time.perf_counter() - start) * 1000})


def main(folder: str, threads: str, *files: str) -> None:
    model = WhisperModel(folder, compute_type="int8", cpu_threads=int(threads))
    transcribe(model, files[0])  # Loads its VAD.
    for file in files:
        print(transcribe(model, file))


if __name__ == "__main__":
    main(*sys.argv[1:])
