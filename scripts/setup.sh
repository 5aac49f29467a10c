#!/usr/bin/env bash
# Sourced by the other scripts, from the project's root: installs only what is missing.

install_packages() {
  local missing=() package sudo=()
  for package in "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  if ! command -v apt-get >/dev/null; then
    echo "Install this system's equivalents of: ${missing[*]}" >&2
    return 0
  fi
  [ "$(id -u)" = 0 ] || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# OpenCL on the processor.
install_opencl() { install_packages pocl-opencl-icd ocl-icd-libopencl1; }

# A display, a way to press keys on it, and what the window loads at run time.
install_display() {
  install_packages xvfb xauth xdotool libx11-6 libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0 libgl1
}

# Into a virtual environment under target/, which goes first on the PATH.
install_python() {
  install_packages python3-venv
  [ -x target/python/bin/pip ] || python3 -m venv target/python
  target/python/bin/pip install -q --disable-pip-version-check "$@"
  PATH=$PWD/target/python/bin:$PATH
}
