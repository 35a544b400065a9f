#compdef cordon
# Completions for cordon in zsh. cordon gives the words, and the shell the names of files and programs.
_cordon() {
    local -a lines whole partial
    local line result=1

    lines=("${(@f)$("${${(Q)words[1]}/#\~\//$HOME/}" completions query -- "${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)}")
    [[ $lines[1] == *' joined' ]] && compset -P 1 '*='
    for line in "${(@)lines[2,-1]}"; do
        if [[ $line == *= ]]; then
            partial+=("$line")
        else
            whole+=("${line/$'\t'/:}")
        fi
    done

    _describe word whole -- partial -S '' && result=0
    case $lines[1] in
    files*) _files && result=0 ;;
    directories*) _files -/ && result=0 ;;
    programs*) _command_names -e && result=0 ;;
    esac
    return result
}

if [[ $zsh_eval_context[-1] == loadautofunc ]]; then
    _cordon "$@"
else
    compdef _cordon cordon
fi
