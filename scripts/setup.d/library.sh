# shellcheck shell=bash
# The library's tests mount a small disk (unshare, nsenter, mount), limit memory (prlimit), apply patches (git) and
# kill Tenon at chosen system calls (strace).
packages util-linux mount git strace
