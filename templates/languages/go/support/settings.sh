# shellcheck shell=sh
# Gives Go the user's settings about where modules come from. Others can name a program to run.
if [ -f "$HOME/go.env" ]; then
  tr -d '\r' <"$HOME/go.env" | grep -E '^GO(PROXY|PRIVATE|NOPROXY|NOSUMDB|SUMDB|INSECURE)=' >"$HOME/sources.env" || :
fi
export GOENV="$HOME/sources.env"
