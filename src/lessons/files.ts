import { type Dirent, existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { errorCode, errorMessage } from '../common/errors.ts';
import { isInside } from '../common/is-inside.ts';
import { COMPANIONS, type LessonSource, type Problem } from './sources.ts';

export const MAX_DEPTH: number = 8;
const MAX_ENTRIES = 50_000;
const SKIPPED_FILE = /^(readme|todo|_?(lesson[-_])?template([-_].*)?)\.md$/i;
const SKIPPED_FOLDER = /^(node_modules|__pycache__|templates)$/;
const FAILURES: Record<string, string> = {
  ENOENT: 'it is gone, or a dead link',
  ELOOP: 'a link that leads back to itself',
  EACCES: 'permission denied',
};

export interface MarkdownFile {
  path: string;
  realPath: string;
  /** The path below its folder, without `.md`. The ledger knows a lesson by it. */
  id: string;
  /** What pairs a primary with its companion, and what shadows a pool's lesson. */
  name: string;
}

export interface LessonFile extends MarkdownFile {
  source: LessonSource;
}

/** What a listing tells besides its files. */
interface ListingNotes {
  problems: Problem[];
  folders: string[];
}

export function isSkipped(fileName: string): boolean {
  return SKIPPED_FILE.test(fileName) || SKIPPED_FOLDER.test(fileName) || fileName.startsWith('.');
}

export function isSkillFile(path: string): boolean {
  return /(^|\/)skill\.md$/i.test(path);
}

/** The lessons of all sources in order, less those that an earlier source shadows. */
export function listLessons(sources: readonly LessonSource[], notes: ListingNotes): LessonFile[] {
  const files: LessonFile[] = [];
  const taken = new Set<string>();
  const shadowing = new Set<string>();
  for (const source of sources) {
    const found = listMarkdown(source.folder, notes);
    const realFolder = found.length > 0 ? `${realpathSync(source.folder)}/` : '';
    for (const file of found) {
      if (taken.has(file.realPath) || taken.has(file.id)) continue;
      if (source.kind !== 'project' && shadowing.has(file.name.toLowerCase())) continue;
      taken.add(file.realPath).add(file.id);
      files.push({ ...file, source: file.realPath.startsWith(realFolder) ? source : linkedSource(file, source) });
    }
    for (const { name } of found) shadowing.add(name.toLowerCase());
  }
  return files;
}

/** A lesson that is linked in from elsewhere belongs to the pool that it really lives in. */
function linkedSource({ realPath }: MarkdownFile, source: LessonSource): LessonSource {
  const base = /^(.*)\/lessons\//.exec(realPath)?.[1];
  if (base === source.base || (!base && isInside(source.base, realPath))) return source;
  return { folder: dirname(realPath), base: base ?? source.base, kind: 'pool' };
}

/** The companions below one base, by their name in lower case. */
export function listCompanions(base: string, notes: ListingNotes): Map<string, MarkdownFile[]> {
  const byName = new Map<string, MarkdownFile[]>();
  for (const file of listMarkdown(join(base, COMPANIONS), notes)) {
    const name = file.name.toLowerCase();
    byName.set(name, [...(byName.get(name) ?? []), file]);
  }
  return byName;
}

function listMarkdown(top: string, notes: ListingNotes): MarkdownFile[] {
  const files: MarkdownFile[] = [];
  const visited = new Set<string>();
  let entriesSeen = 0;
  const report = (file: string, message: string): void => void notes.problems.push({ file, line: 1, message });

  const visit = (folder: string, prefix: string, depth: number): void => {
    const realFolder = realpathSync.native(folder);
    if (visited.has(realFolder) || entriesSeen > MAX_ENTRIES) return;
    visited.add(realFolder);
    notes.folders.push(folder);
    if (depth > MAX_DEPTH) throw new Error(`over the limit of ${MAX_DEPTH} folders deep`);
    const entries = readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
    entriesSeen += entries.length;
    if (entriesSeen > MAX_ENTRIES) throw new Error(`over the limit of ${MAX_ENTRIES} files in one lesson folder`);
    // What lies beside a SKILL.md is that skill's reference material.
    const skill = depth > 0 && entries.find(({ name }) => isSkillFile(name));
    for (const entry of skill ? [skill] : entries.filter(({ name }) => !isSkipped(name))) {
      const path = `${folder}/${entry.name}`;
      guarded(path, () => {
        if (isFolder(entry, path)) return visit(path, `${prefix}${entry.name}/`, depth + 1);
        if (!/\.md$/i.test(entry.name)) return;
        const stem = entry.name.slice(0, -3).normalize();
        const realPath = entry.isSymbolicLink() ? realpathSync.native(path) : `${realFolder}/${entry.name}`;
        files.push({ path, realPath, id: prefix + stem, name: skill ? basename(folder) : stem });
      });
    }
  };
  const guarded = (path: string, read: () => void): void => {
    try {
      read();
    } catch (error) {
      report(path, `not read: ${FAILURES[errorCode(error) ?? ''] ?? errorMessage(error)}`);
    }
  };
  if (existsSync(top)) guarded(top, () => visit(top, '', 0));
  return files;
}

function isFolder(entry: Dirent, path: string): boolean {
  return entry.isSymbolicLink() ? statSync(path).isDirectory() : entry.isDirectory();
}
