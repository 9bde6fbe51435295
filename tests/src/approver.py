"""Owns org.omatron.Approver1: prints each question as a line, and takes the answers, in order, from stdin.

With an answer as its argument, it gives that to every question at once.
"""

import json
import sys

from gi.repository import Gio, GLib

NAME = "org.omatron.Approver1"
XML = f"""<node><interface name="{NAME}">
<method name="Ask"><arg type="s" direction="in"/><arg type="s" direction="out"/></method>
<method name="Withdraw"><arg type="s" direction="in"/></method></interface></node>"""
waiting = {}


def called(_bus, _sender, _path, _interface, method, arguments, call):
    if method == "Ask" and sys.argv[1:]:
        call.return_value(GLib.Variant("(s)", (sys.argv[1],)))
    elif method == "Ask":
        waiting[json.loads(arguments[0])["id"]] = call
        print(arguments[0], flush=True)
    elif waiting.pop(arguments[0], None):
        print("withdrawn", flush=True)


def answered(channel, _condition):
    line = channel.readline()
    if not line:
        sys.exit()
    if waiting:
        waiting.pop(next(iter(waiting))).return_value(GLib.Variant("(s)", (line.strip(),)))
    return True


bus = Gio.bus_get_sync(Gio.BusType.SESSION)
bus.register_object("/org/omatron/Approver1", Gio.DBusNodeInfo.new_for_xml(XML).interfaces[0], called)
Gio.bus_own_name_on_connection(bus, NAME, Gio.BusNameOwnerFlags.NONE, lambda *_: print("ready", flush=True))
GLib.io_add_watch(GLib.IOChannel.unix_new(0), GLib.PRIORITY_DEFAULT, GLib.IO_IN | GLib.IO_HUP, answered)
GLib.MainLoop().run()
