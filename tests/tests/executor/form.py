"""A GTK window that keeps what happens to it in ~/NAME.json. Usage: form.py NAME"""

import json
import sys
from pathlib import Path
from typing import Any

import gi

gi.require_version("Gtk", "3.0")
gi.require_version("Gdk", "3.0")
from gi.repository import Gdk, GLib, Gtk  # noqa: E402

name = sys.argv[1]
state: dict[str, Any] = {"text": "", "enters": 0, "codes": [], "buttons": [], "scrolled": 0}


def save() -> None:
    draft = Path.home() / f"{name}.draft"
    draft.write_text(json.dumps(state))
    draft.replace(draft.with_suffix(".json"))


def on_text(buffer: Any) -> None:
    state["text"] = buffer.props.text
    save()


def on_key(_window: Any, event: Any) -> None:
    if event.hardware_keycode - 8 not in state["codes"]:
        state["codes"].append(event.hardware_keycode - 8)
    if event.keyval in (Gdk.KEY_Return, Gdk.KEY_KP_Enter):
        state["enters"] += 1
        save()


def on_button(_view: Any, event: Any) -> bool:
    kinds = {Gdk.EventType.BUTTON_PRESS: "down", Gdk.EventType.BUTTON_RELEASE: "up"}
    state["buttons"].append([kinds.get(event.type, "double"), event.button, round(event.x), round(event.y)])
    save()
    return True


def on_scroll(_view: Any, event: Any) -> bool:
    state["scrolled"] += event.delta_y
    save()
    return True


GLib.set_prgname(name)
window = Gtk.Window(title=name, decorated=False)
view = Gtk.TextView(wrap_mode=Gtk.WrapMode.CHAR)
view.get_buffer().connect("changed", on_text)
view.connect("button-press-event", on_button)
view.connect("button-release-event", on_button)
view.connect("scroll-event", on_scroll)
window.connect("key-press-event", on_key)
window.connect("destroy", Gtk.main_quit)
scroller = Gtk.ScrolledWindow()
scroller.add(view)
window.add(scroller)
window.show_all()
save()
Gtk.main()
