"""time_hud.py FOLDER ROUNDS: milliseconds from the keybind's command to the HUD's first committed frame."""

import json
import os
import subprocess
import sys
import time

SPEECH = ["busctl", "--user", "call", "org.omatron.Speech1", "/org/omatron/Speech1", "org.omatron.Speech1"]
environment = {**os.environ, "WAYLAND_DEBUG": "client", "QT_QUICK_BACKEND": "software"}
shell = subprocess.Popen(
    ["qs", "-p", sys.argv[1]], env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
)


def wait_for(*requests: str) -> None:
    """Reads the shell's Wayland traffic until these have passed in order."""
    for request in requests:
        next(line for line in shell.stderr or [] if request in line)


def press() -> float:
    start = time.perf_counter()
    call = subprocess.Popen([*SPEECH, "Start", "s", "command"])
    wait_for('"omatron-hud"', ".attach(wl_buffer", ".commit(")
    elapsed = (time.perf_counter() - start) * 1e3
    call.wait()
    subprocess.run([*SPEECH, "Cancel"], check=True)
    wait_for(".destroy(")
    time.sleep(0.4)
    return elapsed


while subprocess.run(["busctl", "--user", "status", "org.omatron.Hud1"], capture_output=True).returncode:
    time.sleep(0.1)
time.sleep(1)
press()
print(json.dumps([press() for _ in range(int(sys.argv[2]))]), flush=True)
sys.stdin.read()
