#compdef vkc
# The command itself says what may come next; where it says nothing, a file may.
local -a candidates
candidates=(${(f)"$(${~words[1]} __complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
compadd -a candidates || { compset -P '*='; _files }
