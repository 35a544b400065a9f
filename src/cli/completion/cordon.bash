# Completions for cordon in bash. cordon gives the words, and the shell the names of files and programs.
_cordon() {
    local word kind rest=$COMP_LINE
    local -a words=()

    # Bash also splits at = and :, so join what no blank separates.
    for word in "${COMP_WORDS[@]:0:COMP_CWORD+1}"; do
        if [[ ${#words[@]} -gt 0 && $rest != [[:blank:]]* ]]; then
            words[${#words[@]}-1]+=$word
        else
            words+=("$word")
        fi
        rest=${rest#*"$word"}
    done

    COMPREPLY=()
    {
        read -r kind _
        while IFS=$'\t' read -r word _; do
            COMPREPLY+=("$word")
        done
    } < <("${1/#\~\//$HOME/}" completions query -- "${words[@]:1}" 2>/dev/null)

    [[ ${COMPREPLY[0]-} == *= ]] && compopt -o nospace
    case $kind in
    files) compopt -o default ;;
    directories) compopt -o dirnames ;;
    programs)
        compopt -o filenames -o default
        while IFS= read -r word; do
            COMPREPLY+=("$word")
        done < <([[ $2 == */* ]] || compgen -c -- "$2")
        ;;
    esac
}
complete -F _cordon cordon
