# shellcheck shell=bash
# The window's tests start a desktop of their own.
packages webkit2gtk-driver xvfb openbox xdotool dbus gnome-keyring fonts-dejavu-core python3-gi gir1.2-gtk-3.0
