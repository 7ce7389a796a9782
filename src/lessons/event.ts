import { type Deeds, deedsOf } from './deeds.ts';

/** The values of `match.in`. */
export const ORIGINS = ['prompt', 'reply', 'command', 'output', 'file'] as const;
export type Origin = (typeof ORIGINS)[number];

/** gptme's tool names, and what the supported CLIs call the same tools. */
export const GPTME_TOOLS: Record<string, string[]> = {
  shell: ['bash', 'exec_command', 'shell_command', 'run_shell_command'],
  read: ['read_file', 'view'],
  save: ['write', 'write_file', 'create'],
  patch: ['edit', 'apply_patch', 'replace'],
  browser: ['webfetch', 'websearch', 'web_fetch', 'google_web_search'],
};
const SHELL_TOOLS = new Set(['shell', ...(GPTME_TOOLS.shell ?? [])]);
const FILE_TOOL =
  /^(?:read|view|write|create|save|(?:multi|notebook)?edit|replace|(?:apply_)?patch|grep|rg|glob|ls|list)(?:_(?:many_files|file|directory|search))?$|^search_file|web_?(?:fetch|search)$/;

/** A text that lessons are matched against. */
export interface LessonEvent {
  text: string;
  tool?: string;
  /** Left out, as for a text that a person tries, it counts as from anywhere. `other` is the call of any other tool. */
  origin?: Origin | 'other';
  /** For a command, what it does. */
  deeds?: Deeds;
}

/** Something that an agent was told, said or did. */
export interface Happening {
  type: 'prompt' | 'reply' | 'tool-call' | 'tool-result';
  text: string;
  tool?: string;
  /** The command line of the call, or of the call that this is the result of. */
  command?: string;
}

export function eventOf({ type, text, tool = '', command }: Happening): LessonEvent {
  if (type === 'prompt' || type === 'reply') return { text, origin: type };
  const name = tool.toLowerCase();
  if (FILE_TOOL.test(name)) return { text, tool, origin: 'file' };
  const isShell = SHELL_TOOLS.has(name);
  if (type === 'tool-call')
    return isShell
      ? { text, tool, origin: 'command', deeds: deedsOf(command ?? text) }
      : { text, tool, origin: 'other' };
  // Some CLIs read and search files only through the shell.
  return { text, tool, origin: isShell && command && deedsOf(command).onlyReads ? 'file' : 'output' };
}
