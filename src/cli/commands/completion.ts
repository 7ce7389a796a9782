import { type Command, Option } from 'commander';
import { UsageError } from '../../common/errors.ts';
import { example, print } from '../helpers.ts';
import type { CreateProgram } from '../quick-commands.ts';

/** Each asks kickmux itself, which prints one `word<TAB>description` a line, so a saved script never goes stale. */
const SCRIPTS: Record<string, string> = {
  bash: `_kickmux() {
  local word rest typed
  # COMP_WORDS would split user@host:dir into five.
  read -ra typed <<<"\${COMP_LINE:0:COMP_POINT}"
  [[ \${COMP_LINE:COMP_POINT-1:1} == ' ' ]] && typed+=('')
  COMPREPLY=()
  while IFS=$'\\t' read -r word rest; do COMPREPLY+=("$word"); done \\
    < <(kickmux completion --for -- "\${typed[@]:1}" 2>/dev/null)
}
complete -o default -F _kickmux kickmux`,
  zsh: `#compdef kickmux
_kickmux() {
  local -a found
  found=(\${(f)"$(kickmux completion --for -- "\${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
  found=("\${(@)found/$'\\t'/:}")
  if (( $#found )); then _describe kickmux found; else _files; fi
}
if [[ $funcstack[1] == _kickmux ]]; then _kickmux; else compdef _kickmux kickmux; fi`,
  fish: `function __kickmux_complete
    set -l partial (commandline -ct)
    set -l found (kickmux completion --for -- (commandline -opc)[2..] "$partial" 2>/dev/null)
    if set -q found[1]
        printf '%s\\n' $found
    else
        __fish_complete_path "$partial"
    end
end
complete -c kickmux -f -a '(__kickmux_complete)'`,
};

export function define(command: Command, createProgram: CreateProgram): void {
  const shells = Object.keys(SCRIPTS);

  command
    .usage('bash|zsh|fish')
    .argument('<shell...>', shells.join(', '))
    .addOption(new Option('--for', 'complete these words').hideHelp())
    .action(async (words: string[], options: { for?: boolean }) => {
      if (options.for) {
        for (const candidate of await (await import('../complete.ts')).complete(words, createProgram))
          print(candidate.join('\t'));
      } else if (shells.includes(words.join(' '))) {
        print(SCRIPTS[words.join(' ')] ?? '');
      } else {
        throw new UsageError(`no completion for "${words.join(' ')}"; there is one for ${shells.join(', ')}`);
      }
    });
  example(
    command,
    'eval "$(kickmux completion bash)"    # in ~/.bashrc',
    'eval "$(kickmux completion zsh)"     # in ~/.zshrc, after compinit',
    'kickmux completion fish > ~/.config/fish/completions/kickmux.fish',
  );
}
