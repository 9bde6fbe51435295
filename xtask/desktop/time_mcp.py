"""time_mcp.py compare ROUNDS JOBS | load CLIENTS CALLS: times MCP calls, and prints milliseconds as JSON.

A job is a command line as a list, or a tool call as an object.
"""

import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

Json = dict[str, Any]


class Client:
    def __init__(self) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(["omatronctl", "mcp"], stdin=pipe, stdout=pipe, bufsize=1 << 20)
        self.count = 0
        about = {"name": "bench", "version": "1"}
        self.ask("initialize", {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": about})

    def ask(self, method: str, params: Json) -> None:
        assert self.process.stdin and self.process.stdout
        self.count += 1
        request = {"jsonrpc": "2.0", "id": self.count, "method": method, "params": params}
        self.process.stdin.write(json.dumps(request).encode() + b"\n")
        self.process.stdin.flush()
        answer = json.loads(self.process.stdout.readline())
        assert answer["id"] == self.count and "result" in answer, answer
        assert not answer["result"].get("isError"), answer

    def measure(self, job: Json | list[str]) -> float:
        start = time.perf_counter()
        if isinstance(job, list):
            subprocess.run(job, check=True, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
        else:
            self.ask("tools/call", job)
        return (time.perf_counter() - start) * 1e3


def compare(rounds: int, jobs: list[Json | list[str]]) -> list[tuple[float, ...]]:
    client = Client()
    times = [[client.measure(job) for job in jobs] for _ in range(rounds + 1)]
    return list(zip(*times[1:], strict=True))


def load(clients: int, calls: int) -> list[list[float]]:
    def work(_: int) -> list[float]:
        client = Client()
        tools = ["desktop_windows", "desktop_windows", "desktop_windows", "desktop_policy"]
        return [client.measure({"name": tools[n % len(tools)]}) for n in range(calls)]

    with ThreadPoolExecutor(clients) as pool:
        return [sum(pool.map(work, range(clients)), [])]


if __name__ == "__main__":
    count, what = int(sys.argv[2]), json.loads(sys.argv[3])
    print(json.dumps(compare(count, what) if sys.argv[1] == "compare" else load(count, what)))
