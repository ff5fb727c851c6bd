#!/bin/sh
# Builds the report's page in a copy under WORK, so that npm's files stay out of the source folders.
#
#   build.sh WORK embed FILE.c   writes the C file that embeds the page, or nothing if it cannot be built
#   build.sh WORK dist FOLDER    writes the page there, or fails
#   build.sh WORK tools          installs the linters and the tools of the tests
#   build.sh WORK lint
set -eu

source=$(dirname "$0")
work=$1
job=$2
mkdir -p "$work"
if command -v flock >/dev/null; then # builds in several folders may run at once
    exec 9>"$work/lock"
    flock 9
fi

copy_sources() {
    mkdir -p "$1"
    rm -rf "$1/src"
    cp -R "$source/src" "$source"/*.json "$source"/*.mjs "$1"
}

# install_packages FOLDER OPTION: installs what the lock file names, unless it is there already.
install_packages() {
    copy_sources "$1"
    cmp -s "$1/package-lock.json" "$1/installed" && return 0
    command -v npm >/dev/null || return 1
    echo "npm ci [$1]"
    (cd "$1" && npm ci "$2" --ignore-scripts --no-audit --no-fund --fetch-retries=0 --fetch-timeout=30000) \
        >"$work/npm.log" 2>&1 || return 1
    cp "$1/package-lock.json" "$1/installed"
}

has_node() {
    node -e 'process.exit(parseInt(process.versions.node) < 18 ? 1 : 0)' 2>/dev/null
}

# Sets `page` to the built page, or to nothing where Node.js or its packages cannot be had.
find_page() {
    page=$source/dist/page.html
    [ ! -f "$page" ] || return 0
    page=$work/bundle/page.html
    digest=$(cat "$source"/src/* "$source"/*.json "$source"/*.mjs | cksum)
    [ ! -f "$page" ] || [ "$digest" != "$(cat "$work/bundle/digest" 2>/dev/null)" ] || return 0
    if has_node && install_packages "$work/bundle" --omit=dev; then
        echo "bundle $source"
        (cd "$work/bundle" && node bundle.mjs)
        echo "$digest" >"$work/bundle/digest"
    else
        page=
    fi
}

explain() {
    if has_node && command -v npm >/dev/null; then
        echo "$1: npm could not install its packages; see $work/npm.log" >&2
    else
        echo "$1: it needs Node.js 18 or later, and npm" >&2
    fi
}

case $job in
embed)
    page=
    [ "${PAGE:-}" = no ] || find_page
    [ -n "$page" ] || [ "${PAGE:-}" = no ] || explain "note: building without the page of 'tumble report'"
    mkdir -p "$(dirname "$3")"
    {
        printf '%s\n' '__asm__(".pushsection .rodata\n.globl TB_REPORT_PAGE\nTB_REPORT_PAGE:\n"'
        [ -z "$page" ] || printf '        ".incbin \\"%s\\"\\n" // %s\n' "$page" "$(cksum <"$page")"
        printf '%s\n' '        ".byte 0\n.popsection");'
    } >"$3.new"
    if cmp -s "$3.new" "$3"; then rm "$3.new"; else mv "$3.new" "$3"; fi
    ;;
dist)
    find_page
    [ -n "$page" ] || { explain "error: cannot build the page" && exit 1; }
    mkdir -p "$3"
    cmp -s "$page" "$3/page.html" || cp "$page" "$3/page.html"
    ;;
tools | lint)
    install_packages "$work/tools" --include=dev || { explain "error: cannot install the page's tools" && exit 1; }
    if [ "$job" = lint ]; then
        cd "$work/tools"
        node_modules/.bin/tsc
        node_modules/.bin/eslint --max-warnings 0 src
    fi
    ;;
esac
