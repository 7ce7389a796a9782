import type { RealOptions } from '../rig/real-project.ts';
import type { AnyCli } from '../rig/recipes.ts';

/** One way in which a person may have set a CLI up. */
export interface Setting extends RealOptions {
  name: string;
  /** Words that go before the CLI's command, or that wrap it. */
  launcher?: (command: string[]) => string[];
  /** `doctor --live` must name this cause. Without one, messages must arrive. */
  cause?: RegExp;
  /** It is in the sample that CI runs. */
  sample?: boolean;
}

const nested = (key: string, value: unknown): object =>
  key.split('.').reduceRight((inner, name) => ({ [name]: inner }), value) as object;
const set = (key: string, value: unknown = true, more: Partial<Setting> = {}): Setting => ({
  name: `${key} = ${JSON.stringify(value)}`,
  settings: nested(key, value),
  ...more,
});
const variable = (name: string, value = '1', more: Partial<Setting> = {}): Setting => ({
  name: `${name}=${value}`,
  env: { [name]: value },
  ...more,
});
const option = (line: string, more: Partial<Setting> = {}): Setting => ({ name: line, args: line.split(' '), ...more });
const file = (path: string, content: unknown, more: Partial<Setting> = {}): Setting => ({
  name: `~/${path}`,
  files: { [`../home/${path}`]: JSON.stringify(content) },
  ...more,
});

const IN_WORKTREE = { worktree: true };
/** `undefined` takes back what the rig's recipe sets. */
const CODEX_DEFAULTS = { check_for_update_on_startup: undefined, sandbox_mode: undefined, approval_policy: undefined };

const EVERY_CLI: Setting[] = [
  { name: 'behind a launcher', launcher: (command) => ['timeout', '1h', ...command] },
  { name: 'in a login shell', launcher: (command) => ['bash', '-lc', `PATH=/mnt/bin:$PATH; ${command.join(' ')}`] },
  { name: 'in a worktree', agent: IN_WORKTREE },
  variable('NO_COLOR'),
];

export const SETTINGS: Partial<Record<AnyCli, Setting[]>> = {
  claude: [
    { name: 'its defaults', launcher: () => ['claude'] },
    ...EVERY_CLI,
    set('editorMode', 'vim', { launcher: (command) => ['sh', '-c', command.join(' ')], sample: true }),
    set('tui', 'default'),
    set('tui', 'fullscreen'),
    set('theme', 'dark-ansi'),
    set('viewMode', 'verbose'),
    set('viewMode', 'focus'),
    set('prefersReducedMotion'),
    set('spinnerVerbs', { mode: 'replace', verbs: ['Pondering'] }),
    set('companyAnnouncements', ['Do you want to join the offsite?']),
    set('statusLine', { type: 'command', command: 'printf "one\\n❯ two\\nthree"' }),
    set('promptSuggestionEnabled'),
    set('language', 'japanese'),
    set('effortLevel', 'high'),
    set('disableAllHooks', true, { cause: /live: it calls no hook: disableAllHooks/ }),
    set('allowedHttpHookUrls', ['https://*'], { cause: /allowedHttpHookUrls/ }),
    set('httpHookAllowedEnvVars', [], { cause: /httpHookAllowedEnvVars/ }),
    variable('CLAUDE_CODE_DISABLE_TERMINAL_TITLE'),
    variable('CLAUDE_CODE_DISABLE_MOUSE'),
    variable('CLAUDE_CODE_ACCESSIBILITY'),
    option('--ax-screen-reader', { cause: /--ax-screen-reader/ }),
    option('--setting-sources user'),
    option('--bare', { cause: /--bare/ }),
    option('--dangerously-skip-permissions', { env: { IS_SANDBOX: '1' }, cause: /live: it stops at a dialog/ }),
    file(
      '.claude/keybindings.json',
      { bindings: [{ context: 'Chat', bindings: { enter: 'chat:newline' } }] },
      { cause: /keybindings.json keeps Enter/ },
    ),
  ],
  codex: [
    {
      ...file('.codex/version.json', { latest_version: '9.9.9', last_checked_at: '2099-01-01T00:00:00Z' }),
      name: 'its defaults, with an update on offer',
      settings: CODEX_DEFAULTS,
      sample: true,
    },
    ...EVERY_CLI,
    {
      name: 'a reasoning level, an environment policy and a permission profile, in a worktree',
      settings: {
        ...CODEX_DEFAULTS,
        model_reasoning_effort: 'ultra',
        shell_environment_policy: { inherit: 'core' },
        default_permissions: ':workspace',
      },
      agent: IN_WORKTREE,
      sample: true,
    },
    set('model_reasoning_effort', 'max'),
    set('shell_environment_policy.inherit', 'none'),
    set('shell_environment_policy.include_only', ['PATH', 'HOME']),
    set('shell_environment_policy.set.PATH', '/usr/bin:/bin'),
    set('allow_login_shell', false),
    set('features.shell_snapshot', false),
    set('features.hooks', false, { cause: /features.hooks/ }),
    set('sandbox_mode', 'danger-full-access'),
    set('sandbox_mode', 'read-only', { cause: /sandbox_mode is read-only/ }),
    set('tui.vim_mode_default'),
    set('tui.alternate_screen', 'never'),
    set('tui.animations', false),
    set('tui.raw_output_mode'),
    set('tui.disable_paste_burst'),
    set('tui.fullscreen_transcript', false),
    set('tui.max_conversation_width', 80),
    set('tui.status_line', []),
    set('tui.terminal_title', []),
    set('tui.theme', 'ansi'),
    set('tui.keymap.composer.submit', 'f12', { cause: /tui.keymap/ }),
  ],
  gemini: [
    { name: 'its defaults', settings: { general: undefined, privacy: undefined } },
    ...EVERY_CLI,
    set('general.vimMode', true, { sample: true }),
    set('general.defaultApprovalMode', 'auto_edit'),
    set('general.enableNotifications'),
    set('ui.theme', 'ANSI'),
    set('ui.hideWindowTitle'),
    set('ui.dynamicWindowTitle', false),
    set('ui.showStatusInTitle'),
    set('ui.hideFooter'),
    set('ui.footer.showLabels', false),
    set('ui.showMemoryUsage'),
    set('ui.useAlternateBuffer'),
    set('ui.terminalBuffer'),
    set('ui.useBackgroundColor', false),
    set('ui.loadingPhrases', 'all'),
    set('ui.escapePastedAtSymbols'),
    set('ui.accessibility.screenReader', true, { cause: /screenReader/ }),
    set('tools.shell.enableInteractiveShell', false),
    set('experimental.modelSteering'),
    set('hooksConfig.enabled', false, { cause: /live: it calls no hook: hooksConfig.enabled/ }),
    set('hooksConfig.disabled', ['kickmux'], { cause: /live: it calls no hook: hooksConfig.disabled/ }),
    {
      name: 'redacted variables',
      settings: {
        security: { auth: { selectedType: 'gemini-api-key' }, environmentVariableRedaction: { enabled: true } },
      },
    },
    variable('GITHUB_SHA', 'abc'),
    option('--yolo'),
    file('.gemini/keybindings.json', [{ command: '-input.submit', key: 'enter' }], { cause: /keeps Enter/ }),
  ],
  opencode: [
    { name: 'its defaults', settings: { permission: undefined } },
    ...EVERY_CLI,
    set('permission', 'ask'),
    set('default_agent', 'plan'),
    set('experimental.disable_paste_summary'),
    file('.config/opencode/tui.json', { theme: 'system' }),
    file(
      '.config/opencode/tui.json',
      { cursor: { style: 'line', blinking: false }, mouse: false, prompt: { max_width: 'auto', max_height: 3 } },
      { name: 'another cursor and size of prompt' },
    ),
    file(
      '.config/opencode/tui.json',
      { keybinds: { input_submit: 'ctrl+s', input_newline: 'return' } },
      { name: 'another key to submit', cause: /input_submit in .* keeps Enter/ },
    ),
    file('.local/state/opencode/kv.json', {
      animations_enabled: false,
      sidebar: 'hide',
      tips_hidden: true,
      scrollbar_visible: true,
    }),
    variable('OPENCODE_PERMISSION', '{"bash":"ask"}'),
    variable('OPENCODE_EXPERIMENTAL', 'true'),
    option('--auto'),
    option('--pure', { cause: /--pure/ }),
  ],
  copilot: [
    { name: 'its defaults' },
    ...EVERY_CLI,
    set('editorMode', 'vim'),
    set('theme', 'high-contrast'),
    set('banner', 'always'),
    set('compactPaste', false),
    set('tabs.enabled', false),
    set('companyAnnouncements', ['Do you want to join the offsite?']),
    set('statusLine', { type: 'command', command: 'printf "one\\ntwo"' }),
    set('disableAllHooks', true, { cause: /disableAllHooks/ }),
    set('screenReader'),
    set('scrollbar', false),
    set('stream', false),
    set('experimental'),
    set('defaultMode', 'autopilot', { cause: /defaultMode: autopilot it asks/ }),
    option('--autopilot', { cause: /--autopilot it asks/ }),
    option('--autopilot --yolo'),
    set('sandbox.enabled'),
    variable('COLORTERM', ''),
    option('--yolo'),
    option('--plan'),
  ],
  qwen: [
    { name: 'its defaults', launcher: () => ['qwen'], settings: { ui: undefined } },
    ...EVERY_CLI,
    set('general.vimMode'),
    set('general.language', 'ja'),
    set('general.chatRecording', false, { cause: /chatRecording/ }),
    set('memory.enableManagedAutoMemory'),
    set('ui.enableFollowupSuggestions', true, { cause: /enableFollowupSuggestions/ }),
    set('ui.hideFooter'),
    set('ui.useTerminalBuffer', false),
    set('ui.theme', 'ANSI'),
    set('ui.accessibility.screenReader', true, { cause: /screenReader/ }),
    set('tools.sandbox', 'docker', { cause: /sandbox/ }),
    {
      name: 'a summary of an earlier session',
      files: { '.qwen/PROJECT_SUMMARY.md': '# Summary\n\n## Overall Goal\nWalk.\n' },
    },
    set('ui.statusLine', { type: 'command', command: 'printf "one\\ntwo"' }),
    set('disableAllHooks', true, { cause: /disableAllHooks/ }),
    option('--yolo', { launcher: () => ['qwen', '--yolo'] }),
    option('--safe-mode', { cause: /--safe-mode/ }),
  ],
};
