# shellcheck shell=bash
# A real Secret Service, a terminal to type a key at, and a TLS server.
packages dbus gnome-keyring bsdutils openssl
