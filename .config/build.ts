import { rmSync, writeFileSync } from 'node:fs';
import { type BuildOptions, build } from 'esbuild';
import manifest from '../package.json' with { type: 'json' };
import { importFree } from './import-free.ts';
import { licencesOf } from './licences.ts';

const shared = {
  bundle: true,
  platform: 'node',
  target: 'node26',
  minify: true,
  sourcemap: 'linked',
  metafile: true,
  outdir: 'dist',
  logLevel: 'warning',
  // React's development build records performance entries that Node never frees.
  define: { 'process.env.NODE_ENV': '"production"' },
  alias: {
    // Its main file is UMD, whose requires a bundler cannot see.
    'jsonc-parser': 'jsonc-parser/lib/esm/main.js',
    'string-width': './src/common/text-width.ts',
    'js-yaml': './.config/no-js-yaml.ts',
  },
  inject: ['.config/late-segmenter.ts'],
  // All but the runtime dependencies is bundled. Ink loads React's devtools only when asked to.
  external: [...Object.keys(manifest.dependencies), 'react-devtools-core'],
} satisfies BuildOptions;

const commonJs = {
  ...shared,
  outExtension: { '.js': '.cjs' },
  define: { ...shared.define, 'import.meta.url': 'ownUrl' },
  banner: { js: 'const ownUrl=require("node:url").pathToFileURL(__filename);' },
} satisfies BuildOptions;

rmSync('dist', { recursive: true, force: true });
const builds = await Promise.all([
  build({
    ...shared,
    entryPoints: {
      kickmux: 'src/cli/main.ts',
      server: 'src/runtime/main.ts',
      'stand-in': 'src/demo/stand-in/main.ts',
    },
    format: 'esm',
    splitting: true,
    // Bundled CommonJS packages require Node's own modules, and write-file-atomic reads `__filename`.
    define: { ...shared.define, __filename: 'import.meta.url' },
    banner: { js: 'import{createRequire as __require}from"node:module";const require=__require(import.meta.url);' },
  }),
  // These start for every tool call and every small command, and CommonJS starts faster than the module loader.
  // The host is one such file too, so it needs nothing more from a package that has been replaced.
  build({
    ...commonJs,
    entryPoints: {
      host: 'src/host/main.ts',
      hook: 'src/clis/hook-relay.ts',
      dispatch: 'src/cli/dispatch.ts',
      'quick-lesson': 'src/cli/quick-lesson.ts',
      'quick-task': 'src/cli/quick-task.ts',
      'quick-records': 'src/cli/quick-records.ts',
      re2js: 're2js',
      'lesson-index': 'src/lessons/write-index.ts',
    },
  }),
  build({
    ...commonJs,
    entryPoints: ['src/cli/lesson-hook.ts'],
    alias: { re2js: './.config/late-re2js.ts' },
  }),
  build({
    ...commonJs,
    entryPoints: ['src/cli/quick-attach.ts'],
    format: 'esm',
    outExtension: { '.js': '.body' },
    plugins: [importFree],
    external: ['./devtools.js'],
    define: { ...commonJs.define, 'import.meta.url': 'ownUrl.href', 'import.meta.resolve': 'undefined' },
    banner: { js: `"use strict";${commonJs.banner.js}` },
  }),
  // OpenCode loads this into its own runtime, which is not Node.
  build({
    ...shared,
    entryPoints: { 'opencode-plugin': 'src/clis/opencode/plugin.ts' },
    format: 'esm',
    target: 'es2023',
  }),
  // Any Node must be able to parse the installed command, to be told that it is too old.
  build({ ...shared, entryPoints: ['src/cli/quick.ts'], target: 'es2018', outExtension: { '.js': '.cjs' } }),
]);
writeFileSync('dist/THIRD-PARTY-LICENSES.txt', licencesOf(builds.map(({ metafile }) => metafile)));
