"""edges.py NODE: prints when sound begins and ends at a PipeWire source or sink, as JSON lines."""

import array
import json
import os
import subprocess
import sys
import time

LOUD = 650  # 34 dB below full scale
PAUSE_SECONDS = 0.35


def report(**fields: object) -> None:
    print(json.dumps(fields), flush=True)


class Edges:
    """Times are those at which the samples arrived here."""

    def __init__(self, rate: int) -> None:
        self.rate = rate
        self.last_loud: float | None = None
        self.silent_samples = 0

    def push(self, pcm: bytes) -> bool:
        """Says whether this piece was loud."""
        now, samples = time.monotonic(), array.array("h", pcm)
        if max(map(abs, samples), default=0) > LOUD:
            if self.last_loud is None:
                report(began=now)
            self.last_loud, self.silent_samples = now, 0
            return True
        self.silent_samples += len(samples)
        if self.last_loud is not None and self.silent_samples > PAUSE_SECONDS * self.rate:
            report(ended=self.last_loud)
            self.last_loud = None
        return False


def main(node: str) -> None:
    monitor = ["--properties=stream.capture.sink=true"] if node != "rig-mic" else []
    options = ["--raw", "--rate=16000", "--channels=1", "--latency=256", f"--target={node}", *monitor]
    argv = ["setpriv", "--pdeathsig=KILL", "stdbuf", "-o0", "pw-record", *options, "-"]
    recorder, edges = subprocess.Popen(argv, stdout=subprocess.PIPE), Edges(16000)
    assert recorder.stdout
    os.read(recorder.stdout.fileno(), 1 << 16)
    report(ready=True)
    while pcm := os.read(recorder.stdout.fileno(), 1 << 16):
        edges.push(pcm)


if __name__ == "__main__":
    main(sys.argv[1])
