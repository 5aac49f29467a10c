name: Test and package
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
defaults:
  run:
    shell: bash

jobs:
  linux:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: rustup default 1.95
      - run: scripts/test
      - run: scripts/deb
      - uses: actions/upload-artifact@v4
        with:
          name: linux
          path: target/*.deb

  windows-packages:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: rustup default 1.95
      - run: scripts/windows
      - uses: actions/upload-artifact@v4
        with:
          name: windows
          path: |
            target/tilewright-*-setup.exe
            target/tilewright-*-windows.zip

  windows:
    needs: windows-packages
    runs-on: windows-latest
    steps:
      - uses: actions/checkout@v4
      - run: rustup default 1.95
      - run: scripts/test-files
      - uses: actions/download-artifact@v4
        with:
          name: windows
      - name: Install the package and run its demo
        shell: pwsh
        run: |
          Start-Process (Get-Item tilewright-*-setup.exe) /S -Wait
          & "$env:LOCALAPPDATA/Programs/Tilewright/tilewright.exe" demo --json

  macos:
    runs-on: macos-latest
    steps:
      - uses: actions/checkout@v4
      - run: rustup default 1.95
      - run: brew install librsvg libicns
      - run: scripts/test-files
      - run: scripts/macos
      - run: target/Tilewright.app/Contents/MacOS/tilewright demo --json
      - uses: actions/upload-artifact@v4
        with:
          name: macos
          path: target/tilewright-*-macos.zip
