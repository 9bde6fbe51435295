"""player.py NAME STATUS: a media player that only keeps its status, in the file NAME."""

import sys
from pathlib import Path

import dbus
import dbus.service
from dbus.mainloop.glib import DBusGMainLoop
from gi.repository import GLib

PLAYER = "org.mpris.MediaPlayer2.Player"
status = Path(sys.argv[1])


class Player(dbus.service.Object):
    @dbus.service.method(PLAYER)
    def Play(self):
        status.write_text("Playing")

    @dbus.service.method(PLAYER)
    def Pause(self):
        status.write_text("Paused")

    @dbus.service.method(dbus.PROPERTIES_IFACE, "ss", "v")
    def Get(self, _interface, _name):
        return status.read_text()


DBusGMainLoop(set_as_default=True)
name = dbus.service.BusName(f"org.mpris.MediaPlayer2.{status}", dbus.SessionBus())
player = Player(name, "/org/mpris/MediaPlayer2")
status.write_text(sys.argv[2])
print("ready", flush=True)
GLib.MainLoop().run()
