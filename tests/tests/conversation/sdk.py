"""sdk.py VENDOR URL: checks sent.jsonl against the vendor's types, then calls the stand-in with its SDK."""

import asyncio
import base64
import json
import os
import sys
import threading
from pathlib import Path

vendor, url = sys.argv[1:]
os.environ["SSL_CERT_FILE"] = "model.crt"
sys.stdout.reconfigure(line_buffering=True)
sent = Path("sent.jsonl").read_text().splitlines()
imported = threading.Event()


def heartbeat():
    """An import can outlast the test's wait for a line."""
    while not imported.wait(0.5):
        print("importing")


async def gemini():
    from google import genai
    from google.genai import errors, types

    imported.set()
    for line in sent:
        types.LiveClientMessage.model_validate_json(line)
    print("Omatron's messages are valid")

    async def converse(key, handle=None):
        live = genai.Client(api_key=key, http_options={"base_url": url}).aio.live
        config = {"response_modalities": ["AUDIO"], "session_resumption": {"handle": handle}}
        async with live.connect(model="gemini-3.8-live", config=config) as session:
            await session.send_realtime_input(audio={"data": bytes(320), "mime_type": "audio/pcm;rate=16000"})
            print("connected")
            while True:
                async for message in session.receive():
                    content = message.server_content or types.LiveServerContent()
                    if message.go_away:
                        return handle
                    if message.session_resumption_update:
                        handle = message.session_resumption_update.new_handle
                    if content.input_transcription:
                        print("heard", content.input_transcription.text)
                    if content.model_turn:
                        print(len(message.data), "bytes of sound")
                    if content.interrupted:
                        print("interrupted")
                    if message.tool_call_cancellation:
                        print("cancelled", *message.tool_call_cancellation.ids)
                    for call in message.tool_call.function_calls if message.tool_call else []:
                        print("call", call.id, call.name)
                        reply = {"id": call.id, "name": call.name, "response": {"output": "from the SDK"}}
                        await session.send_tool_response(function_responses=[reply])

    try:
        await converse("wrong-key")
    except Exception as error:
        assert "API key not valid" in str(error), error
        print("bad key:", error)
    try:
        await converse("dummy-key", await converse("dummy-key"))
    except errors.APIError as error:
        print(error)


async def openai():
    from openai import AsyncOpenAI
    from openai.types.realtime import RealtimeClientEvent, RealtimeServerEvent
    from pydantic import TypeAdapter

    ours, theirs = TypeAdapter(RealtimeClientEvent), TypeAdapter(RealtimeServerEvent)
    imported.set()
    for line in sent:
        ours.validate_json(line, extra="forbid")
    print("Omatron's messages are valid")

    async def converse(key):
        client = AsyncOpenAI(api_key=key, websocket_base_url=url.replace("https", "wss"))
        async with client.realtime.connect(model="gpt-realtime-2.1") as connection:
            async for event in connection:
                theirs.validate_json(json.dumps(event.to_dict()))
                match event.type:
                    case "error":
                        return event.error.code
                    case "session.created":
                        await connection.session.update(session={"type": "realtime"})
                    case "session.updated":
                        print("connected")
                    case "conversation.item.input_audio_transcription.completed":
                        print("heard", event.transcript)
                    case "response.output_audio.delta":
                        print(len(base64.b64decode(event.delta)), "bytes of sound")
                    case "input_audio_buffer.speech_started":
                        print("interrupted")
                    case "response.done" if event.response.status == "cancelled":
                        print("cancelled", *(item.call_id for item in event.response.output))
                    case "response.output_item.done":
                        call = event.item.call_id
                        print("call", call, event.item.name)
                        reply = {"type": "function_call_output", "call_id": call, "output": "from the SDK"}
                        await connection.conversation.item.create(item=reply)

    assert await converse("wrong-key") == "invalid_api_key"
    print("bad key: invalid_api_key")
    assert await converse("dummy-key") == "session_expired"
    print(await converse("dummy-key"))


threading.Thread(target=heartbeat, daemon=True).start()
asyncio.run(gemini() if vendor == "gemini" else openai())
