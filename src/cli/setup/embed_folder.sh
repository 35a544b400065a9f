#!/bin/sh
# Prints C that holds the Pi extension in the folder $1, for pi_folder.c.
# It is one array, since a table of pointers would have to be relocated at every start.
set -eu
export LC_ALL=C

echo 'const unsigned char pi_extension[] = {'
for file in "$1"/*.ts "$1"/package.json; do
    [ -f "$file" ] || continue
    { printf '%s\0' "${file##*/}" && cat "$file" && printf '\0'; } | od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g'
done
echo '0 };'
