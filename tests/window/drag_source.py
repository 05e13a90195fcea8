"""A small window from which the path given can be dragged, as from a file manager."""

import sys
from pathlib import Path

import gi

gi.require_versions({"Gdk": "3.0", "Gtk": "3.0"})
from gi.repository import Gdk, Gtk  # noqa: E402

item = Gtk.Button(label="Drag")
item.drag_source_set(Gdk.ModifierType.BUTTON1_MASK, [], Gdk.DragAction.COPY)
item.drag_source_add_uri_targets()
item.connect("drag-data-get", lambda _item, _context, data, *_: data.set_uris([Path(sys.argv[1]).as_uri()]))
window = Gtk.Window(title="Source", child=item)
window.show_all()
Gtk.main()
