/** Of a long text, this much of each end is hashed. */
const END = 4096;

/** FNV-1a, for telling texts apart in bounded lists. It is not for secrets. */
export function quickHash(text: string): number {
  const sample = text.length > 2 * END ? `${text.slice(0, END)}${text.length}${text.slice(-END)}` : text;
  let hash = 0x811c9dc5;
  for (let at = 0; at < sample.length; at++) hash = Math.imul(hash ^ sample.charCodeAt(at), 0x01000193);
  return hash >>> 0;
}
