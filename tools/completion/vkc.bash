# Completion of vkc for bash. The command itself says what may come next; where it says nothing, a file may.
_vkc() {
  local line=${COMP_LINE:0:COMP_POINT} words
  read -ra words <<<"$line"
  [[ $line != *' ' ]] || words+=("")
  mapfile -t COMPREPLY < <("${1/#\~/$HOME}" __complete "${words[@]:1}" 2>/dev/null)
  # Bash replaces only what follows the = of --flag=value.
  [[ $COMP_WORDBREAKS != *=* ]] || COMPREPLY=("${COMPREPLY[@]#*=}")
}
complete -o default -F _vkc vkc
