"""hurry_call.py URL SOUND ROUNDS ANSWER: speaks into a call through the phone page, faster than real time.

A connection may send some seconds at once, so each piece of SOUND gets a new one. The first piece holds the
words, and is followed by a wait for a message that holds ANSWER.
"""

import ssl
import sys
import time
from pathlib import Path

from websockets.sync.client import ClientConnection, connect

PIECE = 4 * 32_000
MESSAGE = 16_000


def wait(socket: ClientConnection, text: str) -> None:
    while text not in str(socket.recv(15)):
        pass


def main(url: str, sound: bytes, rounds: int, answer: str) -> None:
    origin, query = url.split("/?")
    address, tls = f"wss{origin.removeprefix('https')}/socket?{query}", ssl.create_default_context()
    tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
    # This client reads and writes on two threads, and can hang on the session tickets of TLS 1.3.
    tls.maximum_version = ssl.TLSVersion.TLSv1_2
    for start in list(range(0, len(sound), PIECE)) * rounds:
        with connect(address, ssl=tls, additional_headers={"Origin": origin}, max_queue=None) as socket:
            socket.send('{"do": "converse"}')
            wait(socket, '"yours":true')
            for at in range(start, start + PIECE, MESSAGE):
                socket.send(sound[at : at + MESSAGE])
            if start == 0 and answer:
                wait(socket, answer)
            time.sleep(0.05)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]).read_bytes(), int(sys.argv[3]), sys.argv[4])
