import { type Document, isMap, isNode, isSeq, Lexer, LineCounter, Parser, parseDocument } from 'yaml';
import type { z } from 'zod';
import { errorMessage, UsageError } from '../common/errors.ts';
import { suggestion } from '../common/suggestion.ts';
import { readTextFile } from '../common/text-file.ts';
import { keepNumbersAsWritten } from '../common/yaml-numbers.ts';
import { foldKey } from './values.ts';

const MAX_BYTES = 1024 * 1024;
const MAX_ALIASES = 1000;
const MAX_DEPTH = 32;
/** What a web page or a chat leaves in pasted text. It cannot be seen or looks right, so it is blamed first. */
const PASTE_TRACES: [RegExp, string][] = [
  [/^(```|~~~)/m, 'this line is a Markdown code fence, not YAML; delete it and the one that pairs with it'],
  [
    /^ *(- *)?([\w-]+: *)?[\u00a0\u2000-\u200a\u202f\u205f\u3000]/m,
    'this line has a no-break or other special space, as text from a web page often has; replace them all with plain spaces',
  ],
  [
    /^[ \w-]*:? *[\u200b-\u200f\u2060\ufeff]/m,
    'this line has an invisible zero-width character, as text from a web page may have; type the line again',
  ],
  [/^ *[\w-]+：/m, 'this line has a full-width colon; use : and a space'],
];

export interface YamlFile<Value> {
  value: Value;
  /** An error that names the file, the line of `path` and its key. */
  problem(path: PropertyKey[], message: string): UsageError;
}

/** Reads a YAML file against a schema. Every failure is one line that says what and where. */
export function readYamlFile<Value>(file: string, schema: z.ZodType<Value>): YamlFile<Value> {
  const lineCounter = new LineCounter();
  const at = (offset: number, message: string): UsageError =>
    new UsageError(`${file}:${lineCounter.linePos(offset).line}: ${message}`);
  const source = readSource(file);
  const pasteProblem = (): UsageError | undefined => {
    for (const [pattern, message] of PASTE_TRACES) {
      const found = pattern.exec(source);
      if (found) return at(found.index, message);
    }
    return undefined;
  };
  const document = parseDocument(source, { lineCounter, merge: true, prettyErrors: false });
  const [syntaxError] = document.errors;
  if (syntaxError) throw pasteProblem() ?? at(syntaxError.pos[0], syntaxError.message);

  const problem: YamlFile<Value>['problem'] = (path, message) =>
    at(offsetOf(document, path), `${path.join('.') || 'the file'}: ${message}`);
  const parsed = schema.safeParse(expand(file, document));
  if (parsed.success) return { value: parsed.data, problem };
  const issue = parsed.error.issues[0] as z.core.$ZodIssue;
  const known: string[] | undefined = issue.code === 'custom' ? issue.params?.known : undefined;
  throw (
    pasteProblem() ?? problem(issue.path, issue.message + (known ? suggestion(String(issue.path.at(-1)), known) : ''))
  );
}

function readSource(file: string): string {
  try {
    const source = readTextFile(file, { maxBytes: MAX_BYTES });
    if (nestsTooDeeply(source)) throw new Error(`${file}: its nesting is over the limit of ${MAX_DEPTH} levels`);
    return source;
  } catch (error) {
    throw new UsageError(errorMessage(error));
  }
}

/** Asked first, because a whole parse of such a file would take hundreds of megabytes. */
function nestsTooDeeply(source: string): boolean {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(source)) {
    Array.from(parser.next(lexeme));
    if (parser.stack.length > MAX_DEPTH) return true;
  }
  return false;
}

function expand(file: string, document: Document): unknown {
  try {
    keepNumbersAsWritten(document);
    return document.toJS({ maxAliasCount: MAX_ALIASES });
  } catch (error) {
    throw new UsageError(`${file}: ${errorMessage(error)}`);
  }
}

/** Where the deepest part of `path` that exists begins. */
function offsetOf(document: Document, path: PropertyKey[]): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const step of path) {
    const pair = isMap(node)
      ? node.items.findLast(({ key }) => foldKey(String(key)) === foldKey(String(step)))
      : undefined;
    const found = pair?.key ?? (isSeq(node) ? node.items[Number(step)] : undefined);
    if (!isNode(found)) break;
    offset = found.range?.[0] ?? offset;
    node = pair ? pair.value : found;
  }
  return offset;
}
