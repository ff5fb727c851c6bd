# Completion for tumble in bash. Commands, options and examples come from the program's own help.
# shellcheck shell=bash

_tumble() {
    local program=${COMP_WORDS[0]} word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
    local command=${COMP_WORDS[1]} choices
    if [ "$COMP_CWORD" = 1 ] || [ "$command" = help ]; then
        choices=$("$program" --help | sed -n 's/^  \([a-z][a-z]*\)   *[A-Z].*/\1/p')
        if [ "$COMP_CWORD" = 1 ]; then choices+=" help --help --version"; else choices+=" keys"; fi
    elif [[ $word == -* ]]; then
        choices="--help $("$program" help "$command" 2>/dev/null | sed -n 's/^  \(-., \|    \)\(--[a-z-]*\).*/\2/p')"
    else
        case $command:$previous in
        *:--simd) choices="auto scalar sse2 avx2 avx512 neon" ;;
        *:--shard) choices=auto ;;
        summary:--format) choices="table csv json" ;;
        *:--format) choices=json ;;
        export:--table) choices="trajectory impacts events energy" ;;
        analyze:analyze) choices="sensitivity convergence" ;;
        examples:*) choices=$("$program" examples | sed -n 's/^ *\([a-z0-9_]*\)  .*/\1/p') ;;
        *) return ;; # file names
        esac
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _tumble tumble
