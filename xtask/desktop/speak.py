"""speak.py TEXT FILE: says TEXT into a WAV file, the same way each time."""

import sys
import wave
from pathlib import Path

from piper import PiperVoice, SynthesisConfig
from piper.download_voices import download_voice

VOICE = "en_US-ljspeech-medium"


def main(text: str, file: str) -> None:
    folder = Path(sys.prefix)
    download_voice(VOICE, folder)
    voice = PiperVoice.load(folder / f"{VOICE}.onnx")
    with wave.open(file, "wb") as recording:
        voice.synthesize_wav(text, recording, SynthesisConfig(noise_scale=0, noise_w_scale=0, length_scale=1.1))


if __name__ == "__main__":
    main(*sys.argv[1:])
