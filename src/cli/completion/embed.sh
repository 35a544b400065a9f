#!/bin/sh
# Prints C source that holds each cordon.SHELL as the string completion_SHELL.
set -eu
for file; do
    echo "const unsigned char completion_${file##*.}[] = {"
    od -An -v -tu1 "$file" | sed 's/[0-9][0-9]*/&,/g'
    echo '0 };'
done
