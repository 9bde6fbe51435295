"""time_takes.py TAKES: speaks each take into the microphone, and prints its time from release to effect.

TAKES is a JSON list of objects with "file", "mode", "release" (seconds after the last word) and "cold".
The keys run busctl, as the keybinds do. The effect is Sway's workspace event, or the last character read
by a terminal.
"""

import array
import json
import os
import select
import subprocess
import sys
import time
import wave
from pathlib import Path
from typing import TypedDict

SPEECH = ["org.omatron.Speech1", "/org/omatron/Speech1", "org.omatron.Speech1"]
CHUNK = 160  # 10 ms


class Take(TypedDict):
    file: str
    mode: str
    release: float
    cold: bool


def key(*call: str) -> subprocess.Popen[bytes]:
    return subprocess.Popen(["busctl", "--user", "call", *SPEECH, *call])


def prepare(file: str) -> float:
    """Writes take.wav, with a quiet room before and after the words. Returns when the last word ends."""
    convert = ["sox", "-V1", file, "-r16000", "-c1", "-b16", "take.wav"]
    subprocess.run([*convert, "pad", "0.2", "0.7"], check=True)
    with wave.open("take.wav") as take:
        samples = array.array("h", take.readframes(take.getnframes()))
    peaks = [max(map(abs, samples[at : at + CHUNK])) for at in range(0, len(samples), CHUNK)]
    audible = max(peaks[-500:]) / 30  # 30 dB below the loudest of the last five seconds
    return (1 + max(index for index, peak in enumerate(peaks) if peak > audible)) / 100


def play() -> tuple[subprocess.Popen[bytes], float]:
    """Starts take.wav, and returns the moment at which it begins to stream."""
    argv = ["pw-play", "--verbose", "--latency=16ms", "--target=rig-mic-in", "take.wav"]
    player = subprocess.Popen(["stdbuf", "-oL", *argv], stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert player.stdout
    next(line for line in player.stdout if b"-> streaming" in line)
    began = time.perf_counter()
    subprocess.Popen(["cat"], stdin=player.stdout, stdout=subprocess.DEVNULL)
    return player, began


def read_until_quiet(effects: int, first_wait: float, later_wait: float) -> tuple[bytes, float]:
    """Returns what arrived, and when the last of it did."""
    data, last = b"", float("nan")
    while select.select([effects], [], [], later_wait if data else first_wait)[0]:
        last = time.perf_counter()
        data += os.read(effects, 1 << 16)
    return data, last


def measure(take: Take, effects: int) -> dict[str, object]:
    last_word = prepare(take["file"])
    subprocess.run(["swaymsg", "--quiet", "workspace 1"], check=True)
    if take["cold"]:
        subprocess.run(["systemctl", "--user", "stop", "omatron-*"], check=True)
    read_until_quiet(effects, 0.05, 0.05)
    is_command, length = take["mode"] == "command", last_word + take["release"]
    if not is_command:
        subprocess.run(["sox", "take.wav", "cut.wav", "trim", "0", str(length)], check=True)
        os.replace("cut.wav", "take.wav")
    press = key("Start", "s", take["mode"])
    player, began = play()
    if is_command:
        time.sleep(max(0, began + length - time.perf_counter()))
    else:
        player.wait()  # On a busy machine, minutes of sound fall behind the clock.
    released = time.perf_counter()
    release = key("Stop")
    data, last = read_until_quiet(effects, 3 if is_command else 60, 0 if is_command else 1)
    for process in (press, player, release):
        process.wait()
    text = json.loads(data.splitlines()[0])["current"]["name"] if data and is_command else data.decode()
    return {"text": text, "ms": ((last if data else time.perf_counter()) - released) * 1000}


def watch(mode: str) -> tuple[subprocess.Popen[bytes], int]:
    """Returns a program that reports effects, and the descriptor on which it does."""
    if mode == "command":
        events = subprocess.Popen(["swaymsg", "-rmt", "subscribe", '["workspace"]'], stdout=subprocess.PIPE)
        assert events.stdout
        return events, events.stdout.fileno()
    Path("typed").unlink(missing_ok=True)
    os.mkfifo("typed")
    reader = "stty raw -echo; cat > typed"
    terminal = subprocess.Popen(["foot", "sh", "-c", reader], stderr=subprocess.DEVNULL)
    typed = os.open("typed", os.O_RDONLY)
    subprocess.run("until swaymsg -t get_tree | grep -q foot; do sleep 0.1; done", shell=True, check=True)
    return terminal, typed


def main(takes: list[Take]) -> None:
    watcher, effects = watch(takes[0]["mode"])
    try:
        for take in takes:
            print(json.dumps(measure(take, effects)), flush=True)
    finally:
        watcher.terminate()


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
