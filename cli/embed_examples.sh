#!/bin/sh
# Prints the C source that holds the given scene files.
set -eu
echo '#include "cli/examples.h"'
echo 'const tb_example TB_EXAMPLES[] = {'
for file in "$@"; do
    echo "{\"$(basename "$file" .yaml)\", (const unsigned char[]){"
    od -An -v -tu1 "$file" | sed 's/[0-9][0-9]*/&,/g'
    echo '0}},'
done
echo '{0, 0}};'
