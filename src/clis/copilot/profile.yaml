name: copilot
adapter: copilot
version: { args: [--version], tested: 1.0.102 }

composer:
  # In true colour it is a block with a bar down its left side, and otherwise a prompt sign between two rules.
  prompt: "^[❯┃] ?"
  border: "^┃ ?"
  above: "^(─{8}|╻▄{8})"
  below: "^(─{8}|╹▀{8})"
  footerLines: 6
  pasted: '\[(Paste #\d+ - |Saved pasted content to workspace )[^\]]+\]'

signs:
  - { state: limited, in: overlay, match: 'been rate limited on the current model[^╭╰]*╰─+╯\s*\z' }
  - { state: blocked, in: overlay, match: '(Do you want to|Do you trust|Confirm folder trust)[^│\n]*' }
  - { state: blocked, in: overlay, match: "(?i)enter (to )?(select|confirm|accept|submit)|esc (to )?(cancel|close)" }
  - { state: blocked, in: footer, match: "exit shell mode" }
  # A spinner, and then any words but "Waiting for background".
  - {
      state: working,
      in: footer,
      match: "^ (.{0,12}(INSERT|NORMAL).{1,4})?[●○◉◎∙] ([^W]|W[^a]|Wa[^i]|Waiting for [^b])|Working.* esc ",
    }
  - { state: waiting, in: footer, match: "Waiting for background \\w+" }
  # Only the last entry above the folder's row. It words a limit better than the hook, which has the API's raw reply.
  - { state: error, in: reply, reported: error, match: '^ ✗ .*(\n {3}.*)*\n.*\z' }

dialogs:
  # First, as a plan may quote any other dialog. The model orders its choices, and Autopilot may be the first.
  - kind: plan
    match: '^((?:│.*\n)+)│ +│\n(?:│ [❯ ] 1\. (?:Accept plan|Exit to).*\n(?:│ [❯ ] \S.*\n)*)?│ [❯ ] (\d)\. Accept plan and continue in Interactive.*\n(?:│ [❯ ] \S.*\n)*│ +│\n│ .*esc to cancel.*\n╰─+╯\s*\z'
    cut: "."
  - kind: permission
    match: '^╭─+╮\n((?s:.*))^│ [❯ ] 1\. Yes *│[^╭╰]*╰─+╯\s*\z'
    allow: "1"
    cut: '\d+ (more|hidden)|lines? hidden|truncated'
  # Taller than the screen.
  - kind: permission
    match: '^((?:│.*\n)+)│ [❯ ] 1\. Yes *│[^╭╰]*╰─+╯\s*\z'
    allow: "1"
    cut: "."
  - kind: question
    match: '\A(?:(?s:.*)^ Copilot needs information\.\n)?((?s:.*))^ .*ctrl\+d decline · esc cancel\n─{8,}\s*\z'

input:
  # A paste of over 20 KB is kept in a file, and the model gets only its name. A character may take three bytes.
  piece: { lines: 6000, characters: 6000 }
  delay: 50ms
  mentions: word-start

conversation:
  start: [--session-id, "{id}"]
  resume: [--session-id, "{id}"]
  chosenBy: [--continue, --resume, -r, --session-id]
