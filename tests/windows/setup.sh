#!/usr/bin/env bash
# Puts Wine, a Windows Python and rulecue.exe into one folder, and installs nothing elsewhere.
# Usage: setup.sh FOLDER WHEEL, both absolute. Needs Debian 12 and micromamba. A second run only renews rulecue.
# Afterwards, `FOLDER/wine rulecue --version` works.
set -euo pipefail
folder=$1 wheel=$2
system=$folder/system
mkdir -p "$folder"/{debs/partial,system,home}
cd "$folder"

if [ ! -e ready ]; then
  apt-get install -qq -y --download-only --no-install-recommends \
    -o Debug::NoLocking=1 -o "Dir::Cache::archives=$folder/debs" wine64 wine
  for package in debs/*.deb; do dpkg-deb -x "$package" system; done
  rm -r debs
  sed -i "s#=/usr/lib/wine/#=$system/usr/lib/wine/#; s/ -p0//" system/usr/lib/wine/wineserver
  # libwine's own installation marks this library as built in.
  zlib=system/usr/x86_64-w64-mingw32/lib/zlib1.dll
  { head -c 64 $zlib; printf 'Wine builtin DLL'; head -c 16 /dev/zero; tail -c +97 $zlib; } \
    >system/usr/lib/x86_64-linux-gnu/wine/x86_64-windows/zlib1.dll
  micromamba create -q -y -p "$folder/windows" --platform win-64 -c conda-forge python=3.12

  for program in wine:wine64 wineserver:wineserver; do
    cat >"${program%:*}" <<LAUNCHER
#!/bin/sh
export WINEPREFIX='$folder/prefix' HOME='$folder/home' LANG=C.UTF-8
export WINEDEBUG=-all WINEDLLOVERRIDES='mscoree=;mshtml=' WINEPATH='C:\\v\\Scripts'
export LD_LIBRARY_PATH='$system/usr/lib/x86_64-linux-gnu:$system/lib/x86_64-linux-gnu'
exec '$system/usr/lib/wine/${program#*:}' "\$@"
LAUNCHER
    chmod +x "${program%:*}"
  done
fi

rm -rf wheels
python3 -m pip -q download -d wheels --platform win_amd64 --python-version 3.12 --only-binary=:all: "$wheel" installer

isolated=()
if unshare --net true 2>/dev/null; then isolated=(unshare --net); fi
wine() { "${isolated[@]}" ./wine "$@" </dev/null 2>&1 | cat; }
[ -e ready ] || wine winecfg -v win10
wine windows/python.exe -m venv --clear --without-pip 'C:\v'
# pip itself crashes under Wine 8, so the wheels are unzipped, and `installer` makes rulecue.exe.
for dependency in wheels/*.whl; do
  [[ $dependency = wheels/rulecue-* ]] || python3 -m zipfile -e "$dependency" prefix/drive_c/v/Lib/site-packages
done
wine 'C:\v\Scripts\python.exe' -m installer wheels/rulecue-*.whl
touch ready
