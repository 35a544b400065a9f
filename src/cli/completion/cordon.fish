# Completions for cordon in fish. cordon gives the words, and the shell the names of files and programs.
function __cordon_complete
    set -l words (commandline --current-process --tokenize --cut-at-cursor)
    set -l current (commandline --current-token --cut-at-cursor)
    set -l program (string replace --regex -- '^~/' "$HOME/" $words[1])
    set -e words[1]
    command --query $program; or return
    set -l lines (command $program completions query -- $words "$current" 2>/dev/null)

    set -l option ''
    if string match --quiet -- '* joined' "$lines[1]"
        set option (string match --regex -- '^[^=]*=' "$current")
        set current (string replace --regex -- '^[^=]*=' '' "$current")
    end
    set -l found $lines[2..-1]
    switch "$lines[1]"
        case 'files*'
            set --append found (complete --do-complete "__cordon_files $current")
        case 'directories*'
            set --append found (complete --do-complete "__cordon_files $current" | string match -- '*/')
        case 'programs*'
            set --append found (complete --do-complete "$current")
    end
    string join \n -- $option$found
end

complete --command cordon --no-files --arguments '(__cordon_complete)'
