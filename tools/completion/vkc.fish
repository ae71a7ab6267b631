# Completion of vkc for fish. The command itself says what may come next; where it says nothing, a file may.
function __vkc_candidates
    set -l words (commandline -opc)
    set -l word (commandline -ct)
    $words[1] __complete $words[2..] "$word" 2>/dev/null | string match -e ''
end
complete -c vkc -n '__vkc_candidates >/dev/null' -f -a '(__vkc_candidates)'
