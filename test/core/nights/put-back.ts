import { registerHooks } from 'node:module';

// Preloaded to put a fault into the core as it loads. FAULT is JSON: the end of a file's path, a text, and its replacement.

const [file, text, replacement] = JSON.parse(process.env.FAULT ?? '');

registerHooks({
  load(url, context, next) {
    const loaded = next(url, context);
    if (!url.endsWith(file)) return loaded;
    const source = String(loaded.source);
    if (!source.includes(text)) throw new Error(`${file} no longer holds: ${text}`);
    return { ...loaded, source: source.replace(text, replacement) };
  },
});
