"""speak.py TEXT FILE: says TEXT into a WAV file, the same way each time, with a pause between sentences."""

import sys
import wave
from pathlib import Path

from piper_tts import PiperVoice, SynthesisConfig
from piper_tts.download_voices import download_voice

VOICE = "en_US-ljspeech-medium"


def main(text: str, file: str) -> None:
    folder = Path(sys.prefix)
    download_voice(VOICE, folder)
    voice = PiperVoice.load(folder / f"{VOICE}.onnx")
    sentences = voice.synthesize(text, SynthesisConfig(noise_scale=0, noise_w_scale=0, length_scale=1.1))
    pause = bytes(2 * (voice.config.sample_rate // 4))
    with wave.open(file, "wb") as recording:
        recording.setparams((1, 2, voice.config.sample_rate, 0, "NONE", ""))
        recording.writeframes(pause.join(sentence.audio_int16_bytes for sentence in sentences))


if __name__ == "__main__":
    main(*sys.argv[1:])
