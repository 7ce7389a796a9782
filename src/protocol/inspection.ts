import { plural } from '../common/text.ts';

/** With no name, the server takes the only agent. */
export interface ForAgent {
  agent?: string;
}

/** What changed in the repository around `cwd` since the commit `base`: up to `tip`, or else up to the files as they are. */
export interface Comparison {
  cwd: string;
  base: string;
  tip?: string;
}

export interface Diffstat {
  files: number;
  added: number;
  removed: number;
}

/** What a worktree holds that the person's checkout lacks. */
export interface Unmerged {
  folder: string;
  branch: string;
  commits: number;
  uncommittedFiles: number;
  /** Files and whole folders that git ignores, and that no setup made. */
  ignoredPaths: number;
}

export interface ConversationMatch {
  /** The message around the match, and the index of the matching line. */
  lines: string[];
  at: number;
  /** How many newer matches there are, and how many in all. */
  skip: number;
  total: number;
}

/** Ways to look at an agent's work. */
export interface InspectionMethods {
  /** What `diff` compares. */
  comparison(params: ForAgent): Comparison & { agent: string };
  /** Null outside git. */
  diffstat(params: ForAgent): (Diffstat & { branch: string | null }) | null;
  /** Null without a worktree. */
  unmerged(params: ForAgent): Unmerged | null;
  searchConversation(params: ForAgent & { text: string; skip: number }): ConversationMatch | null;
  /** The person has seen the turn that ended then. */
  seen(params: { agent: string; turnEndedAt: number }): null;
}

export function describeUnmerged({ folder, branch, commits, uncommittedFiles, ignoredPaths }: Unmerged): string {
  const held = [
    commits > 0 && plural(commits, 'unmerged commit'),
    uncommittedFiles > 0 && plural(uncommittedFiles, 'uncommitted file'),
    commits + uncommittedFiles === 0 && ignoredPaths > 0 && `only ${plural(ignoredPaths, 'path')} that git ignores`,
  ].filter(Boolean);
  if (held.length === 0) return `${branch} has nothing unmerged.`;
  return `${branch} has ${held.join(' and ')}. The branch is kept, and so is its worktree, ${folder}.`;
}
