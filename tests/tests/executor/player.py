"""An MPRIS player that is always playing, and prints each method that is called."""

from typing import Any

import dbus
from dbus.lowlevel import MethodCallMessage, MethodReturnMessage
from dbus.mainloop.glib import DBusGMainLoop
from gi.repository import GLib

PROPERTIES = {
    "PlaybackStatus": "Playing",
    "Metadata": dbus.Dictionary({"xesam:title": "Aria", "xesam:artist": ["Bach"]}, signature="sv"),
}


def answer(connection: Any, message: Any) -> None:
    if isinstance(message, MethodCallMessage):
        reply = MethodReturnMessage(message)
        if message.get_member() == "Get":
            reply.append(PROPERTIES[message.get_args_list()[1]], signature="v")
        else:
            print(message.get_member())
        connection.send_message(reply)


bus = dbus.SessionBus(mainloop=DBusGMainLoop())
bus.add_message_filter(answer)
bus.request_name("org.mpris.MediaPlayer2.test")
print("ready")
GLib.MainLoop().run()
