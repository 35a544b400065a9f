#!/bin/sh
# Usage: seal.sh OUTPUT OBJCOPY AR API_ARCHIVE ENGINE_ARCHIVE CC...
# Makes a static library of one object in which only the public names are global, so that none can clash with a host's.
set -eu
output=$1 objcopy=$2 ar=$3 api=$4 engine=$5
shift 5
"$@" -r -nostdlib -o "$output.o" -Wl,--whole-archive "$api" "$engine"
"$objcopy" --wildcard --keep-global-symbol='cordon_*' "$output.o"
rm -f "$output"
"$ar" rcs "$output" "$output.o"
rm "$output.o"
