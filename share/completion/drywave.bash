# Completes drywave's commands in bash.
_drywave() {
  mapfile -t COMPREPLY < <("${1/#\~/$HOME}" completion -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _drywave drywave
