#!/usr/bin/env bash
# image.sh python|go ARCHIVE: packs this machine's own programs as the root folder of an image, so that no registry is needed.
set -euo pipefail
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
mkdir -p "$root"/{usr/bin,usr/local/bin,etc/ssl/certs,tmp}
ln -s usr/bin "$root/bin"
cp /etc/ssl/certs/ca-certificates.crt "$root/etc/ssl/certs"

libraries() { { ldd "$@" 2>/dev/null || :; } | grep -oE '/[^ :]+ \(' | cut -d ' ' -f 1 | sort -u | xargs -r cp -L --parents -t "$root"; }
for name in sh bash awk cat chmod cksum cp cut env find grep head ln ls mkdir mkfifo mktemp mv perl realpath rm rmdir sleep stat tar touch tr true xargs; do
  cp -L "$(PATH=/usr/bin:/bin type -P "$name")" "$root/usr/bin/$name"
done
libraries "$root"/usr/bin/*
# The part of Perl that every Debian image has.
cp -RL --parents -t "$root" /usr/lib/*/perl-base

case $1 in
python)
  python=$(python3 -c 'import os, sys; print(os.path.realpath(sys.executable))')
  standard=$("$python" -c 'import os; print(os.path.dirname(os.__file__))')
  tar -cf - --exclude={site-packages,test,idlelib,'*.opt-?.pyc','*.a'} "$python" "$standard" 2>/dev/null | tar -xf - -C "$root"
  libraries "$python" "$standard"/lib-dynload/*.so
  # A manylinux wheel, such as ruff's, may count on these.
  /sbin/ldconfig -p | grep -oE '/[^ ]+/lib(gcc_s|rt|dl|pthread|util)\.so\.[0-9]+$' | xargs cp -L --parents -t "$root"
  for name in python python3; do ln -sf "$python" "$root/usr/local/bin/$name"; done
  ;;
go)
  mkdir "$root/usr/local/go"
  tar -chf - -C "$(go env GOROOT)" --exclude={./test,./api,./doc,./src/cmd,testdata,'*_test.go'} . | tar -xf - -C "$root/usr/local/go"
  ln -s ../go/bin/go "$root/usr/local/bin/go"
  ;;
esac
chmod -R a+rX "$root"
chmod 1777 "$root/tmp"
tar -cf "$2.$$" -C "$root" .
mv "$2.$$" "$2"
