# Completes drywave's commands in fish.
function __drywave_complete
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    set -l found ($words[1] completion -- $words[2..] "$typed" 2>/dev/null)
    string join \n -- $found
    set -q found[1]
end
complete -c drywave -n '__drywave_complete >/dev/null' -f -a '(__drywave_complete)'
