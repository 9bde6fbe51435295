"""time_phone.py URL ROUNDS REQUESTS: the milliseconds from each request's end to the page's reply, as JSON.

A request is ["say", words], or "command" or "dictate" with a file of 16 kHz samples, sent in real time.
"""

import json
import ssl
import sys
import time
from pathlib import Path

from websockets.sync.client import ClientConnection, connect

TENTH = 3200


def measure(socket: ClientConnection, verb: str, content: str) -> float:
    # The page may send only a few requests a second.
    time.sleep(0.3)
    last = {"do": "say", "text": content}
    if verb != "say":
        sound, last = Path(content).read_bytes(), {"do": "release"}
        socket.send(json.dumps({"do": verb}))
        for at in range(0, len(sound), TENTH):
            time.sleep(0.1)
            socket.send(sound[at : at + TENTH])
    start = time.perf_counter()
    socket.send(json.dumps(last))
    reply = next(it for it in map(json.loads, socket) if it.get("event") == "done")
    assert "error" not in reply, reply
    return (time.perf_counter() - start) * 1e3


origin, query = sys.argv[1].split("/?")
tls = ssl._create_unverified_context()
tls.maximum_version = ssl.TLSVersion.TLSv1_2
with connect(f"wss{origin[5:]}/socket?{query}", ssl=tls, additional_headers={"Origin": origin}) as page:
    rounds = range(int(sys.argv[2]))
    print(json.dumps([[measure(page, *request) for _ in rounds] for request in json.loads(sys.argv[3])]))
