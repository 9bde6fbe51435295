"""Prints each event of Speech but the levels, one JSON object a line."""

import dbus
from dbus.mainloop.glib import DBusGMainLoop
from gi.repository import GLib


def show(event):
    if '"level"' not in event:
        print(event, flush=True)


DBusGMainLoop(set_as_default=True)
dbus.SessionBus().add_signal_receiver(show, "Event", "org.omatron.Service1", path="/org/omatron/Speech1")
print("ready", flush=True)
GLib.MainLoop().run()
