# shellcheck shell=sh
# Puts the user's settings where pip looks for them, before a project's own install command.
mkdir -p "$HOME/.pip" "$HOME/.config/pip"
[ ! -f "$HOME/pip-system.conf" ] || cp "$HOME/pip-system.conf" "$HOME/.pip/pip.conf"
[ ! -f "$HOME/pip.conf" ] || cp "$HOME/pip.conf" "$HOME/.config/pip/pip.conf"
