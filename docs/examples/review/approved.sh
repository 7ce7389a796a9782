#!/bin/sh
# The done check: all work is committed, the reviewer has approved that very commit, and the tests pass.
if [ -n "$(git status --porcelain)" ]; then
  echo "Some changes are not committed."
  exit 1
fi
# KICKMUX_DIR is the project's own folder, also for a builder with `worktree: true`.
if ! grep -qs "$(git rev-parse HEAD)" "${KICKMUX_DIR:-.}/.kickmux/approved"; then
  echo "The reviewer has not approved HEAD."
  exit 1
fi
npm test
