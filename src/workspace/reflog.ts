import { closeSync, constants, openSync, readSync } from 'node:fs';
import { resolve } from 'node:path';
import { SECOND } from '../common/duration.ts';
import { gitNow } from './git.ts';
import { statOf } from './tree-content.ts';

const MAX_BYTES = 1024 * 1024;
/** `OLD NEW Name <address> SECONDS ZONE<tab>ACTION: SUBJECT` */
const ENTRY = /^([0-9a-f]{40,64}) ([0-9a-f]{40,64}) [^\t\n]* (\d+) [+-]\d{4}\t([^:\n]*): (.*)$/gm;
/** A checkout, a reset, a rebase and a fast-forward only move to work that was there before. */
const MAKES_COMMIT = /^(commit|cherry-pick|revert|am)\b|^(merge|pull).*: Merge made/;

export interface NewCommit {
  hash: string;
  at: number;
  subject: string;
  /** The commit that it amends. */
  replaces?: string;
}

export interface CommitStat {
  files: number;
  insertions: number;
  deletions: number;
}

/** Follows the commits that are made in one work tree. Each worktree has a reflog of its own, so no other's are seen. */
export class Reflog {
  private readonly file: string;
  private offset: number;

  /** Undefined outside a repository, and in one that keeps no such file. */
  static of(cwd: string): Reflog | undefined {
    const path = gitNow(cwd, 'rev-parse', '--git-path', 'logs/HEAD').replace(/\n$/, '');
    return path && statOf(resolve(cwd, path))?.isFile() ? new Reflog(resolve(cwd, path)) : undefined;
  }

  private constructor(file: string) {
    this.file = file;
    this.offset = statOf(file)?.size ?? 0;
  }

  /** The commits since the last call, oldest first. */
  take(): NewCommit[] {
    const size = statOf(this.file)?.size ?? 0;
    // `git gc` shortens the file.
    if (size <= this.offset) this.offset = size;
    if (size === this.offset) return [];
    const bytes = Buffer.alloc(Math.min(size - this.offset, MAX_BYTES));
    const descriptor = openSync(this.file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    try {
      this.offset += readSync(descriptor, bytes, 0, bytes.length, this.offset);
    } finally {
      closeSync(descriptor);
    }
    return [...bytes.toString().matchAll(ENTRY)]
      .filter(([, , , , action, subject]) => MAKES_COMMIT.test(`${action}: ${subject}`))
      .map(([, old, hash = '', seconds, action, subject = '']) => ({
        hash,
        at: Number(seconds) * SECOND,
        subject,
        replaces: action === 'commit (amend)' ? old : undefined,
      }));
  }
}

/** By full hash. A merge changes nothing of its own. */
export function diffstats(cwd: string, hashes: string[]): Map<string, CommitStat> {
  const listing = gitNow(cwd, 'log', '--no-walk', '--no-color', '--numstat', '--format=%x00%H', ...hashes, '--');
  const stats = new Map<string, CommitStat>();
  for (const part of listing.split('\0').slice(1)) {
    const rows = [...part.matchAll(/^(\d+|-)\t(\d+|-)\t/gm)];
    const total = (column: number): number => rows.reduce((sum, row) => sum + (Number(row[column]) || 0), 0);
    stats.set(part.slice(0, part.indexOf('\n')), { files: rows.length, insertions: total(1), deletions: total(2) });
  }
  return stats;
}
