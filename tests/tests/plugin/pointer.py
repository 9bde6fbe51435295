"""Plugs a pointer into a headless seat until stdin closes, so that Sway's cursor commands reach clients."""

import os
import socket
import struct
import sys

MANAGER = b"zwlr_virtual_pointer_manager_v1\0"
wire = socket.socket(socket.AF_UNIX)
wire.connect(os.path.join(os.environ["XDG_RUNTIME_DIR"], os.environ["WAYLAND_DISPLAY"]))
replies = wire.makefile("rb")


def send(target, opcode, body):
    wire.sendall(struct.pack("IHH", target, opcode, 8 + len(body)) + body)


send(1, 1, struct.pack("I", 2))  # get_registry
body = b""
while MANAGER not in body:
    body = replies.read(struct.unpack("IHH", replies.read(8))[2] - 8)
send(2, 0, body[:4] + struct.pack("I", len(MANAGER)) + MANAGER + struct.pack("II", 1, 3))  # bind
send(3, 0, struct.pack("II", 0, 4))  # create_virtual_pointer
print("ready", flush=True)
sys.stdin.read()
