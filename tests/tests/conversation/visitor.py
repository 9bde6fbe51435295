"""visitor.py: WebSocket clients of the phone page. A line of stdin is a name, a verb and its arguments."""

import json
import ssl
import sys
from contextlib import ExitStack

from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

tls = ssl._create_unverified_context()
# This client reads and writes on two threads, and can hang on the session tickets of TLS 1.3.
tls.maximum_version = ssl.TLSVersion.TLSv1_2
sockets, stack = {}, ExitStack()


def act(name, verb, argument=None, origin=None):
    if verb == "open":
        sockets[name] = stack.enter_context(connect(argument, ssl=tls, origin=origin, max_queue=None))
    elif verb == "send":
        sockets[name].send(json.dumps(argument))
    elif verb == "sound":
        for size in argument:
            sockets[name].send(b"\x00\x20" * (size // 2))
    elif verb == "speak":
        with open(argument, "rb") as sound:
            while part := sound.read(3200):
                sockets[name].send(part)
    elif verb == "until":
        while argument not in (message if isinstance(message := sockets[name].recv(), str) else "sound"):
            pass
    elif verb == "close":
        sockets[name].close()
    return "ok"


for line in sys.stdin:
    try:
        print(act(*json.loads(line)), flush=True)
    except InvalidStatus as refusal:
        print(refusal.response.status_code, flush=True)
    except ConnectionClosed as closed:
        print("closed", closed.rcvd and closed.rcvd.code, flush=True)
    except ConnectionRefusedError:
        print("nothing listens", flush=True)
