"""chromium.py URL SOUND: Chromium at a phone's size, with SOUND as its microphone.

Each line of stdin is a verb and its argument, and is answered with one line.
"""

import base64
import json
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

from websockets.sync.client import connect

url, sound = sys.argv[1:]
flags = """--headless --no-sandbox --disable-gpu --user-data-dir=profile --remote-debugging-port=9222
    --disable-background-networking --disable-component-update --ignore-certificate-errors
    --use-fake-ui-for-media-stream --use-fake-device-for-media-stream""".split()
argv = ["chromium", *flags, f"--use-file-for-fake-audio-capture={sound}%noloop", "about:blank"]
subprocess.Popen(argv, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
pages = []
while not pages:
    print("starting", flush=True)
    time.sleep(0.2)
    try:
        tabs = json.load(urllib.request.urlopen("http://127.0.0.1:9222/json"))
        pages = [tab for tab in tabs if tab["type"] == "page"]
    except OSError:
        pass


def ask(method, **params):
    devtools.send(json.dumps({"id": 1, "method": method, "params": params}))
    while "id" not in (answer := json.loads(devtools.recv())):
        pass
    return answer.get("result", {})


def evaluate(script):
    return ask("Runtime.evaluate", expression=script, returnByValue=True).get("result", {}).get("value")


def touch(button):
    box = evaluate(f"document.getElementById('{button}').getBoundingClientRect().toJSON()")
    point = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
    ask("Input.dispatchTouchEvent", type="touchStart", touchPoints=[point])


def lift(_):
    ask("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])


def photograph(file):
    Path(file).write_bytes(base64.b64decode(ask("Page.captureScreenshot")["data"]))


with connect(pages[0]["webSocketDebuggerUrl"], max_size=None) as devtools:
    ask("Emulation.setDeviceMetricsOverride", width=360, height=700, deviceScaleFactor=2, mobile=True)
    ask("Emulation.setTouchEmulationEnabled", enabled=True)
    ask("Page.navigate", url=url)
    print("ready", flush=True)
    for line in sys.stdin:
        verb, argument = json.loads(line)
        print(json.dumps(globals()[verb](argument)), flush=True)
