import { isUtf8 } from 'node:buffer';
import { hash, subtle } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { EXCHANGE } from '../common/exchange.ts';
import { gitBytes } from './git.ts';
import { type DiskPath, inSlices, statOf } from './tree-content.ts';

/** Outside git nothing says what is ignored, so the folders that tools fill are left out. */
const TOOL_FOLDER = /^(\..*|node_modules|__pycache__)$/;
const IN_EXCHANGE = new RegExp(`(^|/)${RegExp.escape(EXCHANGE)}(/|$)`);

export interface ListedFile {
  path: string;
  onDisk: DiskPath;
  tracked: boolean;
}

/** The names in one repository, or in one folder outside git. A file that is listed need not exist. */
export interface Listing {
  folder: string;
  digest: string;
  files: ListedFile[];
  /** Submodules and nested repositories. */
  nested: Listing[];
}

/** Returns `previous` itself if nothing in it has changed. */
export async function listFolder(folder: string, previous?: Listing): Promise<Listing> {
  const own = (await listRepository(folder, previous)) ?? (await listPlainFolder(folder));
  const nested: Listing[] = [];
  const known = new Map(previous?.nested.map((listing) => [listing.folder, listing]));
  for (const inner of own.folders) nested.push(await listFolder(inner, known.get(inner)));
  if (previous?.digest === own.digest && nested.every((listing, index) => listing === previous.nested[index]))
    return previous;
  return { folder, digest: own.digest, files: own.files, nested };
}

export function* filesIn({ files, nested }: Listing): Generator<ListedFile> {
  yield* files;
  for (const listing of nested) yield* filesIn(listing);
}

export function isRepository(folder: string): boolean {
  return existsSync(join(folder, '.git'));
}

/** Said outright, so that git neither looks further up nor follows `core.worktree`. */
export function repositoryAt(folder: string): NodeJS.ProcessEnv {
  return { GIT_DIR: join(folder, '.git'), GIT_WORK_TREE: folder };
}

type Names = Pick<Listing, 'digest' | 'files'> & { folders: string[] };

/** Git is asked for names alone. Its word on what has changed rests on times, index flags and filters. */
async function listRepository(folder: string, previous: Listing | undefined): Promise<Names | undefined> {
  if (!isRepository(folder) || !statOf(folder)?.isDirectory()) return undefined;
  const words = ['ls-files', '-z', '-t', '--stage', '--others', '--exclude-standard', `--exclude=${EXCHANGE}/`];
  const output = await gitBytes(folder, words, repositoryAt(folder)).catch(() => undefined);
  if (!output) return undefined;
  const digest = Buffer.from(await subtle.digest('SHA-256', output as Buffer<ArrayBuffer>)).toString('hex');
  if (digest === previous?.digest) return { ...previous, folders: previous.nested.map((inner) => inner.folder) };

  const files: ListedFile[] = [];
  const folders = new Set<string>();
  await inSlices(records(output), (record) => {
    // Either `? NAME`, or `H MODE OBJECT STAGE<tab>NAME`.
    const tracked = record[0] !== 0x3f;
    const name = record.subarray(tracked ? record.indexOf('\t') + 1 : 2);
    const text = name.toString();
    if (IN_EXCHANGE.test(text)) return;
    const path = join(folder, text).replace(/\/$/, '');
    if (text.endsWith('/') || (tracked && record.toString('latin1', 2, 8) === '160000')) folders.add(path);
    else files.push({ ...named(folder, name, path), tracked });
  });
  return { digest, files, folders: [...folders] };
}

function* records(output: Buffer): Generator<Buffer> {
  for (let start = 0, end = output.indexOf(0); end >= 0; start = end + 1, end = output.indexOf(0, start))
    yield output.subarray(start, end);
}

function named(folder: string, name: Buffer, path: string): Omit<ListedFile, 'tracked'> {
  if (isUtf8(name)) return { path, onDisk: path };
  return { path: join(folder, name.toString('latin1')), onDisk: Buffer.concat([Buffer.from(`${folder}/`), name]) };
}

async function listPlainFolder(top: string): Promise<Names> {
  const files: ListedFile[] = [];
  const folders: string[] = [];
  const pending = statOf(top)?.isDirectory() ? [top] : [];
  for (const folder of pending) {
    // Every CLI keeps its own state in the home folder's hidden files.
    const hidesFiles = folder === homedir();
    const entries = await readdir(folder, { withFileTypes: true, encoding: 'buffer' }).catch(() => []);
    await inSlices(entries, (entry) => {
      const name = entry.name.toString();
      const path = join(folder, name);
      if (name === EXCHANGE || name === '.git' || (hidesFiles && name.startsWith('.'))) return;
      if (!entry.isDirectory()) files.push({ ...named(folder, entry.name, path), tracked: false });
      else if (!TOOL_FOLDER.test(name)) (isRepository(path) ? folders : pending).push(path);
    });
  }
  return { digest: hash('sha256', [...files.map(({ path }) => path), '', ...folders].join('\0')), files, folders };
}
