#!/usr/bin/env node
// The installed command. It loads nothing until it knows that this Node can run the rest.

const OLDEST_NODE = 26;

if (Number.parseInt(process.versions.node, 10) < OLDEST_NODE) {
  console.error(`kickmux: needs Node ${OLDEST_NODE} or later, and this is Node ${process.versions.node}`);
  process.exitCode = 1;
} else {
  // Node's default folder is in /tmp, where another user could leave code for us to run.
  process.getBuiltinModule('node:module').enableCompileCache(`${__dirname}/compiled`);
  require(`${__dirname}/dispatch.cjs`);
}
