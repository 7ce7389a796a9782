# Copy this file to .github/workflows/. docs/backlog.md in kickmux explains it.
name: Work through the backlog

on: workflow_dispatch

permissions:
  contents: read

env:
  # A tarball from `npm pack`, or anything else that `npm install` takes.
  KICKMUX_PACKAGE: ./vendor/kickmux-0.1.0.tgz
  BACKLOG: BACKLOG.md
  SETUP: npm ci
  CHECK: npm test
  PROTECT: test/**

jobs:
  list:
    runs-on: ubuntu-24.04
    outputs:
      tasks: ${{ steps.list.outputs.tasks }}
    steps:
      - uses: actions/checkout@v5
        with:
          # The history says which tasks have landed.
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 26
      - name: Install
        run: npm install --global "$KICKMUX_PACKAGE"
      - name: List the tasks that can start
        id: list
        # A matrix takes at most 256 jobs.
        run: |
          kickmux task list --file "$BACKLOG" --json | node -p '
            const tasks = JSON.parse(fs.readFileSync(0)).filter(({ state }) => state === "open");
            "tasks=" + JSON.stringify(tasks.slice(0, 256).map(({ id }) => id))' >> "$GITHUB_OUTPUT"

  work:
    needs: list
    if: needs.list.outputs.tasks != '[]'
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      max-parallel: 8
      matrix:
        task: ${{ fromJSON(needs.list.outputs.tasks) }}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 26
      - name: Install
        run: npm install --global "$KICKMUX_PACKAGE" @anthropic-ai/claude-code@2.1.358
      - name: Set up Claude Code
        run: |
          mkdir "$RUNNER_TEMP/claude" && cd "$_"
          echo "CLAUDE_CONFIG_DIR=$PWD" >> "$GITHUB_ENV"
          cat > .claude.json <<JSON
          { "hasCompletedOnboarding": true, "projects": { "$GITHUB_WORKSPACE": { "hasTrustDialogAccepted": true } } }
          JSON
          cat > settings.json <<'JSON'
          {
            "apiKeyHelper": "printenv CLAUDE_API_KEY",
            "env": { "DISABLE_AUTOUPDATER": "1" },
            "permissions": { "allow": ["Edit(./**)", "Bash(npm test)", "Bash(npm test *)"] }
          }
          JSON
      - name: Do one task
        env:
          CLAUDE_API_KEY: ${{ secrets.CLAUDE_API_KEY }}
          TASK: ${{ matrix.task }}
        run: |
          kickmux run --tasks "$BACKLOG" --task "$TASK" --setup "$SETUP" --check "$CHECK" --protect "$PROTECT" \
            --timeout 50m -- claude --permission-mode dontAsk
          git bundle create "$RUNNER_TEMP/work.bundle" HEAD..kickmux/landed
      - uses: actions/upload-artifact@v5
        with:
          name: task-${{ strategy.job-index }}
          path: ${{ runner.temp }}/work.bundle

  land:
    needs: work
    # One task that is parked does not hold back the others.
    if: ${{ !cancelled() && needs.work.result != 'skipped' }}
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 26
      - name: Install
        run: npm install --global "$KICKMUX_PACKAGE"
      - uses: actions/download-artifact@v6
        with:
          pattern: task-*
          path: ${{ runner.temp }}/tasks
      - name: Merge and check them together
        run: |
          branches=()
          while read -r bundle; do
            branches+=("incoming/$(basename "$(dirname "$bundle")")")
            git fetch --quiet "$bundle" "kickmux/landed:${branches[-1]}"
          done < <(find "$RUNNER_TEMP/tasks" -name work.bundle | sort -V)
          kickmux task land "${branches[@]}" --setup "$SETUP" --check "$CHECK" --protect "$PROTECT"
      - name: Push what has landed
        if: ${{ !cancelled() }}
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh auth setup-git
          git push origin "kickmux/landed:refs/heads/kickmux/landed-$GITHUB_RUN_NUMBER"
