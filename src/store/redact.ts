import { existsSync } from 'node:fs';

const SECRET_NAME = /KEY|TOKEN|SECRET|PASSW|CREDENTIAL|KICKMUX_LAUNCH/i;
/** A variable with such a name says where a secret is kept. */
const PLACE_NAME = /_(FILE|PATH|DIR|SOCK|CONTROL)$/i;
/** Shorter values are flags and counts, and hiding them would mangle ordinary text. */
const MIN_SECRET_LENGTH = 8;
/** Any run of this many characters of a secret gives it away. A shorter one may be chance, or a common prefix. */
const PIECE = 16;
const SECRET_SHAPES =
  /\b(?:sk-|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|AIza|AKIA|npm_|hf_)[\w-]{12,}|(?<=\bBearer )[\w.~+/=-]{8,}|(?<=(?:key|token|secret|password)=["']?)[^\s"'&]{8,}|(?<=:\/\/[^\s:/@]{1,64}:)[^\s/@]+(?=@)|-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?:\\n|[\w\s+/=])*(?:-----END [A-Z ]{0,20}PRIVATE KEY-----)?/gi;
const HIDDEN = '[redacted]';

/**
 * Hides keys in text that is about to be recorded: the values of secret-looking variables, and well-known shapes. It
 * knows a secret by any long piece of it, so it still finds one that a program has cut, trimmed, wrapped or escaped.
 */
export class Redactor {
  private readonly secrets = new Set<string>();
  private readonly pieces = new Set<string>();

  learn(env: Record<string, string | undefined>): void {
    for (const [name, given] of Object.entries(env)) {
      const value = given?.trim() ?? '';
      if (!isSecret(name, value) || this.secrets.has(value)) continue;
      this.secrets.add(value);
      // The pieces of an address or a path, such as a host's name, are no secret.
      if (/^[~.]\/|^\w+:\/\//.test(value)) continue;
      // Words with spaces between them, such as a key's BEGIN line, turn up in ordinary text too.
      for (const word of value.split(/\s+/))
        for (let at = 0; at + PIECE <= word.length; at++) this.pieces.add(word.slice(at, at + PIECE));
    }
  }

  redact(text: string): string {
    const spans = [...this.secretsIn(text), ...this.piecesIn(text)].sort((a, b) => a[0] - b[0]);
    let result = '';
    let done = 0;
    for (const [start, end] of spans) {
      if (start > done || !result) result += text.slice(done, start) + HIDDEN;
      done = Math.max(done, end);
    }
    return (result + text.slice(done)).replace(SECRET_SHAPES, HIDDEN);
  }

  /** A copy of plain data in which every text is redacted. */
  redactAll<Value>(value: Value): Value {
    if (typeof value === 'string') return this.redact(value) as Value;
    if (Array.isArray(value)) return value.map((item) => this.redactAll(item)) as Value;
    if (typeof value !== 'object' || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, this.redactAll(item)])) as Value;
  }

  /** Whole secrets, and the start of one where a summary was cut. */
  private *secretsIn(text: string): Generator<[number, number]> {
    for (const secret of this.secrets) {
      const start = secret.slice(0, MIN_SECRET_LENGTH);
      for (let at = text.indexOf(start); at >= 0; at = text.indexOf(start, at + 1)) {
        const cut = text.slice(at, at + PIECE + 1).indexOf('…');
        if (text.startsWith(secret, at)) yield [at, at + secret.length];
        else if (cut > 0 && secret.startsWith(text.slice(at, at + cut))) yield [at, at + cut];
      }
    }
  }

  private *piecesIn(text: string): Generator<[number, number]> {
    if (this.pieces.size === 0) return;
    for (const { 0: word, index } of text.matchAll(/\S{16,}/g))
      for (let at = 0; at + PIECE <= word.length; at++)
        if (this.pieces.has(word.slice(at, at + PIECE))) yield [index + at, index + at + PIECE];
  }
}

function isSecret(name: string, value: string): boolean {
  if (value.length < MIN_SECRET_LENGTH || !SECRET_NAME.test(name) || /^\d{1,15}$/.test(value)) return false;
  // One base64 key in 64 starts with a slash, so looking like a path is not enough.
  const [topFolder] = /^\/[^/]+/.exec(value) ?? [];
  return !topFolder || !(PLACE_NAME.test(name) || existsSync(topFolder));
}
