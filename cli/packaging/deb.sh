#!/bin/sh
# Makes a Debian package of a tree that `make install PREFIX=/usr` has filled.
#
#   deb.sh TREE VERSION FOLDER LIBRARY
#
# LIBRARY is one that the program loads as it runs, which dpkg-shlibdeps cannot see.
set -eu
tree=$(realpath "$1")
version=$2
architecture=$(dpkg --print-architecture)
package=$3/tumble_${version}_$architecture.deb
umask 022

strip --strip-unneeded "$tree/usr/bin/tumble"
gzip -9n "$tree/usr/share/man/man1/tumble.1" "$tree/usr/share/doc/tumble/CHANGELOG.md"
mv "$tree/usr/share/doc/tumble/CHANGELOG.md.gz" "$tree/usr/share/doc/tumble/changelog.gz"
mv "$tree/usr/share/doc/tumble/LICENSE" "$tree/usr/share/doc/tumble/copyright"
mv "$tree/usr/share/zsh/site-functions" "$tree/usr/share/zsh/vendor-completions"

# dpkg-shlibdeps works only in a folder that looks like a source package.
mkdir "$tree/debian" "$tree/DEBIAN"
: >"$tree/debian/control"
depends=$(cd "$tree" && dpkg-shlibdeps -O "$tree/usr/bin/tumble")
rm -r "${tree:?}/debian"
loaded=$(dpkg-query --search "*/$4" | sed 's/:.*//; q')

cat >"$tree/DEBIAN/control" <<END
Package: tumble
Version: $version
Architecture: $architecture
Maintainer: ${MAINTAINER:-the tumble authors}
Installed-Size: $(du -sk "$tree/usr" | cut -f 1)
Depends: ${depends#shlibs:Depends=}, $loaded
Suggests: python3-h5py, slurm-client
Section: science
Priority: optional
Description: simulates thousands of variants of a rigid-body scene
 tumble reads a scene in YAML, simulates every variant of it on SIMD lanes and
 threads, and writes trajectories, impacts and an energy ledger to HDF5. The
 same scene gives the same bits on every machine.
END
(cd "$tree" && find usr -type f | sort | xargs md5sum >DEBIAN/md5sums)
chmod -R go+rX,go-w "$tree"
dpkg-deb --root-owner-group --build "$tree" "$package" >/dev/null
echo "$package"
