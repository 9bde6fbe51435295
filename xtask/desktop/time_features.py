"""time_features.py ROUNDS FEATURES: prints each feature's milliseconds by interface, as JSON.

A feature is a phrase (a string), an action (an object), or omatronctl's arguments (a list).
"""

import json
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

import dbus

Json = dict[str, Any]
Ways = dict[str, Callable[[], object]]


class Lines:
    """An omatronctl that answers JSON lines."""

    def __init__(self, verb: str) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(["omatronctl", verb], stdin=pipe, stdout=pipe, bufsize=1 << 20)
        self.count = 0

    def ask(self, request: Json) -> None:
        assert self.process.stdin and self.process.stdout
        self.count += 1
        self.process.stdin.write(json.dumps({"id": self.count, **request}).encode() + b"\n")
        self.process.stdin.flush()
        answer = next(it for it in map(json.loads, self.process.stdout) if it.get("id") == self.count)
        assert answer.get("ok") or "result" in answer and not answer["result"].get("isError"), answer


def call(service: str, method: str, text: str) -> None:
    name = f"org.omatron.{service}"
    bus.call_blocking(name, f"/org/omatron/{service}", name, method, "s", [text])


def ctl(*arguments: str) -> None:
    subprocess.run(["omatronctl", *arguments], check=True, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)


def rpc(method: str, params: Json) -> None:
    mcp.ask({"jsonrpc": "2.0", "method": method, "params": params})


def ways(feature: str | Json | list[str]) -> Ways:
    if isinstance(feature, str):
        return {
            "CLI": lambda: ctl("say", feature),
            "D-Bus": lambda: call("Intent1", "Say", feature),
            "panel": lambda: panel.ask({"call": "say", "text": feature}),
        }
    if isinstance(feature, list):
        return {"CLI": lambda: ctl(*feature), "panel": lambda: panel.ask({"call": "ctl", "args": feature})}
    tool = {"name": "desktop_" + feature["do"], "arguments": {k: v for k, v in feature.items() if k != "do"}}
    return {
        "CLI": lambda: ctl("do", "--model", json.dumps(feature)),
        "D-Bus": lambda: call("Policy1", "Request", json.dumps({"actions": [feature]})),
        "MCP": lambda: rpc("tools/call", tool),
    }


def measure(way: Callable[[], object]) -> float:
    start = time.perf_counter()
    way()
    return (time.perf_counter() - start) * 1e3


bus, mcp, panel = dbus.SessionBus(), Lines("mcp"), Lines("link")
about = {"name": "bench", "version": "1"}
rpc("initialize", {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": about})
rounds = range(int(sys.argv[1]) + 1)
with open(sys.argv[2]) as file:
    features = [ways(feature) for feature in json.load(file)]
print(json.dumps([{name: [measure(way) for _ in rounds][1:] for name, way in it.items()} for it in features]))
