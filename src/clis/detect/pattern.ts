import { RE2JS } from 're2js';

// Profiles and `ready:` are users' patterns run on every redraw, so they get an engine that cannot backtrack.

const compiled = new Map<string, RE2JS>();

/** Throws if the pattern is not valid. `^` and `$` match at each line. */
export function pattern(source: string): RE2JS {
  const known = compiled.get(source) ?? RE2JS.compile(source, RE2JS.MULTILINE);
  compiled.set(source, known);
  return known;
}

export function literal(text: string): string {
  return RE2JS.quote(text);
}

export function matches(source: string | undefined, text: string | undefined): boolean {
  return source !== undefined && text !== undefined && pattern(source).test(text);
}

export function findMatch(source: string, text: string): { start: number; end: number } | undefined {
  if (!matches(source, text)) return undefined;
  const matcher = pattern(source).matcher(text);
  matcher.find();
  return { start: matcher.start(), end: matcher.end() };
}
