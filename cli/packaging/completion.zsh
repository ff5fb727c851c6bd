#compdef tumble
# Completion for tumble in zsh. Commands, options and examples come from the program's own help.

local program=$words[1] command=$words[2]
local -a choices

if ((CURRENT == 2)) || [[ $command == help ]]; then
    choices=(${(f)"$($program --help | sed -n 's/^  \([a-z][a-z]*\)   *\([A-Z].*\)/\1:\2/p')"})
    ((CURRENT == 2)) && choices+=('help:Explain a command.') || choices+=('keys:Every key of a scene.')
    _describe command choices
elif [[ $PREFIX == -* ]]; then
    choices=(${(f)"$($program help $command 2>/dev/null |
        sed -n 's/^  \(-., \|    \)\(--[a-z-]*\) [^ ]* *\(.*\)/\2:\3/p')"})
    _describe option choices
else
    case $command:$words[CURRENT-1] in
    *:--simd) compadd auto scalar sse2 avx2 avx512 neon ;;
    *:--shard) compadd auto ;;
    summary:--format) compadd table csv json ;;
    *:--format) compadd json ;;
    export:--table) compadd trajectory impacts events energy ;;
    analyze:analyze) compadd sensitivity convergence ;;
    examples:*)
        choices=(${(f)"$($program examples | sed -n 's/^ *\([a-z0-9_]*\)   *\(.*\)/\1:\2/p')"})
        _describe example choices
        ;;
    *) _files ;;
    esac
fi
