#compdef drywave
_drywave() {
  local -a found=(${(f)"$(${~words[1]} completion -- "${(@)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)"})
  if (($#found)); then compadd -a found; else _files; fi
}
# zsh either loads this file as the function, or is told to source it.
if [[ $funcstack[1] == _drywave ]]; then _drywave; else compdef _drywave drywave; fi
