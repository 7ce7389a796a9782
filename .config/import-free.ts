import type { Plugin } from 'esbuild';

/** Leaves a bundle with no import statement, so that it can be a function's body and still await at its top. */
export const importFree: Plugin = {
  name: 'import-free',
  setup(build) {
    build.onResolve({ filter: /^node:/ }, ({ path }) => ({ path, namespace: 'built-in' }));
    build.onLoad({ filter: /./, namespace: 'built-in' }, ({ path }) => ({
      contents: `module.exports = process.getBuiltinModule('${path}');`,
    }));
  },
};
