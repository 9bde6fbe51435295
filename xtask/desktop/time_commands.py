"""time_commands.py ROUNDS RESET COMMANDS: prints each command's times in milliseconds, as JSON."""

import json
import subprocess
import sys
import time


def measure(reset: str, command: list[str]) -> float:
    subprocess.run(reset, shell=True, check=True, stdout=subprocess.DEVNULL)
    start = time.perf_counter()
    subprocess.run(command, check=True, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    return (time.perf_counter() - start) * 1e3


def main(rounds: str, reset: str, commands: str) -> None:
    times = [[measure(reset, command) for command in json.loads(commands)] for _ in range(int(rounds) + 1)]
    print(json.dumps(list(zip(*times[1:], strict=True))))


if __name__ == "__main__":
    main(*sys.argv[1:])
