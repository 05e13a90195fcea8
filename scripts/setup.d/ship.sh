# shellcheck shell=bash
# Other people's clients for the server: Chromium, the MCP SDK and an OpenAPI validator.
packages chromium bsdutils curl jq
if ! cmp -s tests/ship/clients/requirements.txt "${tools:?}/clients/requirements.txt"; then
  uv venv -q --allow-existing "$tools/clients"
  uv pip install -q --python "$tools/clients" -r tests/ship/clients/requirements.txt
  cp tests/ship/clients/requirements.txt "$tools/clients"
fi
# What building and checking the .deb takes.
[ -z "${TENON_TEST_FULL:-}" ] || packages dpkg-dev desktop-file-utils
