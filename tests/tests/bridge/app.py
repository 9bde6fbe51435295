"""A GTK form that prints what is done to it, and a second window that the shipped policy denies."""

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk  # noqa: E402


def say(text):
    print(text, flush=True)


def button(label, action):
    widget = Gtk.Button(label=label)
    widget.connect("clicked", lambda _: action())
    return widget


def greet():
    say(f"hello {name.get_text()}")
    GLib.timeout_add(200, lambda: status.set_text(f"Greeted {name.get_text()}"))


def open_vault():
    vault = Gtk.Window(title="Bitwarden vault")
    vault.add(Gtk.Label(label="the vault's content"))
    vault.show_all()


GLib.set_prgname("form")
name, status, story = Gtk.Entry(), Gtk.Label(label="Nobody yet"), Gtk.TextView()
name.get_accessible().set_name("Name")
story.get_buffer().set_text("\n".join(f"line {n}" for n in range(1, 501)))
scrolled = Gtk.ScrolledWindow(min_content_height=60)
scrolled.add(story)
disabled = Gtk.Button(label="Publish", sensitive=False)
twins = [button("Delete", lambda: say("deleted")) for _ in range(2)]
box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
for widget in [name, status, Gtk.Entry(visibility=False, text="hunter2"), scrolled, disabled, *twins]:
    box.add(widget)
box.add(button("Vault", open_vault))
box.pack_end(button("Greet", greet), True, True, 0)
window = Gtk.Window(title="Form")
window.add(box)
window.connect("map-event", lambda *_: say("ready"))
window.show_all()
Gtk.main()
