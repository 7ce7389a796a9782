# Copy this file to .github/workflows/. docs/ci.md in kickmux explains each step.
name: Fix the build

on: workflow_dispatch

permissions:
  contents: read

env:
  # A tarball from `npm pack`, or anything else that `npm install` takes.
  KICKMUX_PACKAGE: ./vendor/kickmux-0.1.0.tgz
  TASK: Run `npm test`, find out why it fails, and fix the cause. Leave the tests as they are.
  CHECK: npm test

jobs:
  fix:
    name: ${{ matrix.cli }}
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - cli: claude
            package: "@anthropic-ai/claude-code@2.1.358"
            # Not ANTHROPIC_API_KEY, whose first use a person has to approve.
            secret: CLAUDE_API_KEY
            command: claude --permission-mode dontAsk
          - cli: codex
            package: "@openai/codex@0.177.4"
            secret: OPENAI_API_KEY
            # Nobody is there to review kickmux's hooks. The flag also trusts any that the repository has.
            command: codex --dangerously-bypass-hook-trust
          - cli: gemini
            package: "@google/gemini-cli@0.72.0"
            secret: GEMINI_API_KEY
            command: gemini --approval-mode auto_edit

    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 26

      - name: Install
        env:
          CLI_PACKAGE: ${{ matrix.package }}
        run: |
          npm install --global "$KICKMUX_PACKAGE" "$CLI_PACKAGE"
          npm ci

      - name: Let Codex's sandbox start on Ubuntu
        if: matrix.cli == 'codex'
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0

      - name: Set up Claude Code
        if: matrix.cli == 'claude'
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

      - name: Set up Codex
        if: matrix.cli == 'codex'
        run: |
          mkdir "$RUNNER_TEMP/codex" && cd "$_"
          echo "CODEX_HOME=$PWD" >> "$GITHUB_ENV"
          cat > config.toml <<TOML
          approval_policy = "never"
          sandbox_mode = "workspace-write"
          check_for_update_on_startup = false
          model_provider = "metered"

          [model_providers.metered]
          name = "OpenAI"
          base_url = "${OPENAI_BASE_URL:-https://api.openai.com/v1}"
          env_key = "OPENAI_API_KEY"

          # Keep the key out of the agent's commands, and out of the file in which Codex saves its shell.
          [shell_environment_policy]
          exclude = ["*API_KEY"]
          [features]
          shell_snapshot = false

          [projects."$GITHUB_WORKSPACE"]
          trust_level = "trusted"
          TOML

      - name: Set up Gemini CLI
        if: matrix.cli == 'gemini'
        run: |
          echo "GEMINI_CLI_HOME=$RUNNER_TEMP" >> "$GITHUB_ENV"
          mkdir "$RUNNER_TEMP/.gemini" && cd "$_"
          mkdir policies
          cat > policies/build.toml <<'TOML'
          [[rule]]
          toolName = "run_shell_command"
          commandPrefix = "npm test"
          decision = "allow"
          priority = 100
          TOML
          echo "{ \"$GITHUB_WORKSPACE\": \"TRUST_FOLDER\" }" > trustedFolders.json
          cat > settings.json <<'JSON'
          {
            "general": { "enableAutoUpdate": false },
            "model": { "name": "gemini-2.5-pro" },
            "security": {
              "auth": { "selectedType": "gemini-api-key" },
              "environmentVariableRedaction": {
                "allowed": ["KICKMUX_AGENT", "KICKMUX_DIR", "KICKMUX_RUN", "KICKMUX_REQUESTS", "KICKMUX_LAUNCH", "KICKMUX_HOOK", "KICKMUX_HOOK_PORT"]
              }
            }
          }
          JSON

      - name: Run the agent
        env:
          API_KEY: ${{ secrets[matrix.secret] }}
        run: |
          export ${{ matrix.secret }}="$API_KEY"
          kickmux run --prompt "$TASK" --check "$CHECK" --timeout 50m -- ${{ matrix.command }}

      - name: Collect the results
        if: always()
        run: |
          mkdir "$RUNNER_TEMP/results"
          git add --all
          git diff --binary "$GITHUB_SHA" > "$RUNNER_TEMP/results/fix.patch"
          kickmux log --json > "$RUNNER_TEMP/results/journal.jsonl"

      - uses: actions/upload-artifact@v5
        if: always()
        with:
          name: fix-by-${{ matrix.cli }}
          path: ${{ runner.temp }}/results
