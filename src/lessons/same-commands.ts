// What git, rm and pkill take for one and the same command. Other programs give `-f` and `-r` other meanings.

/** For each program, the arguments that mean the same. */
const SYNONYMS = new Map<string, string[][]>([
  [
    'rm',
    [
      ['-f', '--force'],
      ['-r', '--recursive'],
    ],
  ],
  ['pkill', [['-f', '--full']]],
  [
    'git',
    [
      ['-f', '--force', '--discard-changes'],
      ['.', './', ':/', '*'],
    ],
  ],
]);

/** The arguments in all their usual spellings at once, if they have others. */
export function respelt(program: string, args: readonly string[]): string[] | undefined {
  const groups = SYNONYMS.get(program);
  if (!groups) return undefined;
  const spellingsOf = (arg: string): string[] => {
    const meant = /^-[a-z]{2,}$/i.test(arg) ? [...arg.slice(1)].map((letter) => `-${letter}`) : [arg];
    if (program === 'git' && args.includes('push') && arg.startsWith('+')) return ['-f', '--force', arg];
    const same = groups.filter((group) => meant.some((each) => group.includes(each)));
    return same.flat().includes('.') ? ['--', '.'] : [...new Set([arg, ...same.flatMap((group) => group.slice(0, 2))])];
  };
  const spellings = args.flatMap(spellingsOf);
  return spellings.length > args.length ? spellings : undefined;
}

/** The arguments that say what is changed. A rehearsal has none, and unstaging changes no file. */
export function effectiveArguments(program: string, args: string[]): string[] {
  const has = (letter: string, long: string): boolean =>
    args.some((arg) => arg === long || new RegExp(`^-[a-df-zA-Z]*${letter}[a-zA-Z]*$`).test(arg));
  const isGit = (subcommand: string): boolean => program === 'git' && operands(args)[0] === subcommand;
  if (args.includes('--dry-run') || args.includes('--help')) return [];
  if ((isGit('clean') || isGit('push')) && has('n', '--dry-run')) return [];
  if (isGit('restore') && has('S', '--staged') && !has('W', '--worktree')) return ['restore', '--staged'];
  return args;
}

/** A subcommand and what follows it, without git's `-C FOLDER` and `-c SETTING`. */
export function operands(args: readonly string[]): string[] {
  return args.filter((arg, at) => !arg.startsWith('-') && !/^-c$/i.test(args[at - 1] ?? ''));
}
