"""live_model.py gemini|openai: a scripted live model behind TLS on loopback.

Each line of stdin is a JSON list: a session's method and its arguments. It prints what the client sends,
except its sound, which goes to heard.raw. Every kind of message is also kept in sent.jsonl.
"""

import asyncio
import base64
import json
import ssl
import subprocess
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, ClassVar

from edges import Edges, report
from websockets.asyncio.server import ServerConnection, serve
from websockets.exceptions import ConnectionClosed

Json = dict[str, Any]
QUOTA = "You exceeded your current quota, please check your plan and billing details."
BARGE_IN_SECONDS = 0.2
numbers = count(1)


class Session(ABC):
    rate: int

    def __init__(self, socket: ServerConnection) -> None:
        self.socket = socket
        self.edges = Edges(self.rate)
        self.loud_samples: int | None = None
        self.has_sound = False

    async def run(self) -> None:
        with suppress(ConnectionClosed), open("heard.raw", "ab", buffering=0) as heard:
            if await self.admit():
                async for text in self.socket:
                    message = json.loads(text)
                    sound = self.sound_in(message)
                    if sound is None or not self.has_sound:
                        self.has_sound |= sound is not None
                        report(message=message)
                        with open("sent.jsonl", "a") as sent:
                            print(json.dumps(message), file=sent)
                    if sound is None:
                        await self.answer(message)
                    else:
                        pcm = base64.urlsafe_b64decode(sound)
                        heard.write(pcm)
                        await self.hear(pcm)
        report(closed=True)

    async def hear(self, pcm: bytes) -> None:
        if self.edges.push(pcm) and self.loud_samples is not None:
            self.loud_samples += len(pcm) // 2
            if self.loud_samples > BARGE_IN_SECONDS * self.rate:
                await self.barge_in()
        elif self.loud_samples and self.edges.last_loud is None:
            self.loud_samples = 0

    async def barge_in(self) -> None:
        self.loud_samples = None
        report(interrupted=time.monotonic())
        await self.interrupt()

    async def listen(self) -> None:
        """From now on, a moment of any audible sound interrupts: a harsher judge than a voice detector."""
        self.loud_samples = 0

    async def drop(self) -> None:
        self.socket.transport.abort()

    def pieces(self, file: str) -> Iterator[str]:
        """The file holds 16-bit samples at 24 kHz."""
        pcm = Path(file).read_bytes()
        report(speaking=time.monotonic())
        return (base64.b64encode(pcm[at : at + 9600]).decode() for at in range(0, len(pcm), 9600))

    def header(self, name: str) -> str:
        assert self.socket.request
        return str(self.socket.request.headers.get(name))

    @abstractmethod
    async def admit(self) -> bool: ...

    @abstractmethod
    def sound_in(self, message: Json) -> str | None: ...

    @abstractmethod
    async def answer(self, message: Json) -> None: ...

    @abstractmethod
    async def interrupt(self) -> None: ...


class Gemini(Session):
    rate = 16000
    handles: ClassVar[set[str]] = set()

    async def send(self, **message: object) -> None:
        await self.socket.send(json.dumps(message).encode())

    async def admit(self) -> bool:
        key = self.header("x-goog-api-key")
        if key == "spent-key":
            await self.exhaust()
        elif key != "dummy-key":
            await self.socket.close(1007, "API key not valid. Please pass a valid API key.")
        return key == "dummy-key"

    def sound_in(self, message: Json) -> str | None:
        realtime = message.get("realtimeInput") or message.get("realtime_input") or {}
        return str(realtime["audio"]["data"]) if "audio" in realtime else None

    async def answer(self, message: Json) -> None:
        if "setup" in message:
            handle = message["setup"].get("sessionResumption", {}).get("handle")
            if handle and handle not in self.handles:
                await self.socket.close(1007, "BidiGenerateContent session not found")
                return
            await self.send(setupComplete={})
            await self.checkpoint()

    async def checkpoint(self) -> None:
        handle = f"handle-{next(numbers)}"
        self.handles.add(handle)
        await self.send(sessionResumptionUpdate={"newHandle": handle, "resumable": True})

    async def heard(self, text: str) -> None:
        await self.send(serverContent={"inputTranscription": {"text": text}})

    async def say(self, text: str, file: str) -> None:
        for data in self.pieces(file):
            part = {"inlineData": {"mimeType": "audio/pcm;rate=24000", "data": data}}
            await self.send(serverContent={"modelTurn": {"parts": [part]}})
        for word in text.split():
            await self.send(serverContent={"outputTranscription": {"text": f" {word}"}})

    async def finish(self) -> None:
        await self.send(serverContent={"generationComplete": True})
        await self.send(serverContent={"turnComplete": True})
        await self.checkpoint()

    async def call(self, call: str, name: str, arguments: Json) -> None:
        await self.send(toolCall={"functionCalls": [{"id": call, "name": name, "args": arguments}]})

    async def cancel(self, call: str) -> None:
        await self.send(toolCallCancellation={"ids": [call]})

    async def interrupt(self) -> None:
        await self.send(serverContent={"interrupted": True})
        await self.send(serverContent={"turnComplete": True})

    async def go_away(self) -> None:
        await self.send(goAway={"timeLeft": "50s"})

    async def forget(self) -> None:
        self.handles.clear()

    async def exhaust(self) -> None:
        await self.socket.close(1011, QUOTA)


class Openai(Session):
    rate = 24000
    response: Json | None = None

    async def send(self, kind: str, **fields: object) -> None:
        await self.socket.send(json.dumps({"type": kind, "event_id": f"event_{next(numbers)}", **fields}))

    async def fail(self, code: str, message: str) -> None:
        await self.send("error", error={"type": "invalid_request_error", "code": code, "message": message})
        await self.socket.close(1000)

    async def admit(self) -> bool:
        key = self.header("authorization").removeprefix("Bearer ")
        if key == "spent-key":
            await self.exhaust()
        elif key != "dummy-key":
            await self.fail("invalid_api_key", f"Incorrect API key provided: {key}.")
        else:
            await self.send("session.created", session={"type": "realtime"})
        return key == "dummy-key"

    def sound_in(self, message: Json) -> str | None:
        return str(message["audio"]) if message["type"] == "input_audio_buffer.append" else None

    async def answer(self, message: Json) -> None:
        if message["type"] == "session.update":
            await self.send("session.updated", session=message["session"])
        elif message["type"] == "response.create" and not self.response:
            await self.begin()
            await self.finish()

    async def begin(self) -> Json:
        if not self.response:
            self.response = {"id": f"resp_{next(numbers)}", "status": "in_progress", "output": []}
            await self.send("response.created", response=self.response)
        return self.response

    async def heard(self, text: str) -> None:
        usage = {"type": "duration", "seconds": 1}
        kind = "conversation.item.input_audio_transcription.completed"
        await self.send(kind, item_id="item_0", content_index=0, transcript=text, usage=usage)

    async def say(self, text: str, file: str) -> None:
        response, item = (await self.begin())["id"], f"item_{next(numbers)}"
        place = {"response_id": response, "item_id": item, "output_index": 0, "content_index": 0}
        for data in self.pieces(file):
            await self.send("response.output_audio.delta", delta=data, **place)
        for word in text.split():
            await self.send("response.output_audio_transcript.delta", delta=f" {word}", **place)

    async def finish(self, status: str = "completed") -> None:
        if self.response:
            response, self.response = self.response, None
            await self.send("response.done", response={**response, "status": status})

    async def call(self, call: str, name: str, arguments: Json) -> None:
        response = await self.begin()
        function = {"call_id": call, "name": name, "arguments": json.dumps(arguments)}
        item = {"type": "function_call", "id": f"item_{next(numbers)}", "status": "completed", **function}
        place = {"response_id": response["id"], "output_index": len(response["output"])}
        response["output"].append(item)
        await self.send("response.function_call_arguments.done", item_id=item["id"], **function, **place)
        await self.send("response.output_item.done", item=item, **place)

    async def cancel(self, _call: str) -> None:
        await self.finish("cancelled")

    async def interrupt(self) -> None:
        await self.send("input_audio_buffer.speech_started", audio_start_ms=0, item_id="item_0")
        await self.finish("cancelled")
        await self.send("input_audio_buffer.speech_stopped", audio_end_ms=500, item_id="item_0")

    async def go_away(self) -> None:
        await self.fail("session_expired", "Your session hit the maximum duration of 60 minutes.")

    async def forget(self) -> None:
        """There is no resumption, so nothing was remembered."""

    async def exhaust(self) -> None:
        await self.fail("insufficient_quota", QUOTA)


def certify() -> ssl.SSLContext:
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -subj /CN=model"
    extensions = "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE"
    command = f"{request} {extensions} -keyout model.key -out model.crt"
    subprocess.run(command.split(), check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("model.crt", "model.key")
    return context


async def main(vendor: str) -> None:
    latest: dict[str, Session] = {}

    async def connected(socket: ServerConnection) -> None:
        assert socket.request
        report(connected=socket.request.path)
        latest[vendor] = Gemini(socket) if vendor == "gemini" else Openai(socket)
        await latest[vendor].run()

    async with serve(connected, "127.0.0.1", 0, ssl=certify(), max_size=None, close_timeout=1) as server:
        report(url=f"https://127.0.0.1:{next(iter(server.sockets)).getsockname()[1]}")
        while line := await asyncio.to_thread(sys.stdin.readline):
            method, *arguments = json.loads(line)
            await getattr(latest[vendor], method)(*arguments)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
