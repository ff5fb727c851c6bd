#!/bin/sh
# Prints the linker's options for HDF5: its archives where they link, and otherwise its shared libraries.
# Debian's shared one brings some thirty more, for files on the network, and loading them takes longer than
# a small run.
#
#   hdf5_libraries.sh COMPILER [OPTION]...
set -eu
shared="-lhdf5_hl $(pkg-config --libs hdf5)"
static="-Wl,-Bstatic $shared -Wl,-Bdynamic -lsz -lz -ldl -lm"
trial=$(mktemp)
trap 'rm -f "$trial"' EXIT

# shellcheck disable=SC2086
if echo 'int H5DSset_scale(void), H5Fcreate(void); int main(void) { return H5DSset_scale() + H5Fcreate(); }' |
    "$@" -x c - -o "$trial" $static 2>/dev/null; then
    echo "$static"
else
    echo "$shared"
fi
