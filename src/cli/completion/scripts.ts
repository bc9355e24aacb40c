/** Each asks tsprov for the candidates, and offers files when there are none. */
export const COMPLETION_SCRIPTS = {
  bash: `_tsprov() {
  local IFS=$'\\n' words=("\${COMP_WORDS[@]:1:COMP_CWORD}")
  COMPREPLY=($(tsprov completion --for "\${words[@]}" 2>/dev/null))
}
complete -o default -F _tsprov tsprov
`,
  zsh: `_tsprov() {
  local -a found
  found=(\${(f)"$(tsprov completion --for "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then compadd -a found; else _files; fi
}
(( $+functions[compdef] )) || { autoload -Uz compinit && compinit -i }
compdef _tsprov tsprov
`,
  fish: `function __tsprov_complete
    set -l typed (commandline -opc)
    set -l current (commandline -ct)
    set -e typed[1]
    set -l found (tsprov completion --for $typed "$current" 2>/dev/null)
    if set -q found[1]
        printf '%s\\n' $found
    else
        __fish_complete_path "$current"
    end
end
complete -c tsprov -f -a '(__tsprov_complete)'
`,
};
