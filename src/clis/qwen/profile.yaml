name: qwen
adapter: qwen
version: { args: [--version], tested: 0.35.1 }

composer:
  # Behind a menu it draws a mock composer with `❯`, and in shell mode the sign is `!`.
  prompt: "^  [>*]( |$)"
  above: "^  ─{8}"
  below: "^  ─{3}"
  footerLines: 6
  placeholder: "^(Type your message or @path/to/file|Press 'i' for INSERT mode and 'Esc' for NORMAL mode\\.)$"
  pasted: '\[Pasted Content \d+ chars\]( #\d+)?'

signs:
  - {
      state: blocked,
      in: overlay,
      match: '(Allow execution of|Apply this change|Do you want to proceed|Do you trust|Select Model|Waiting for user confirmation)[^│█\n]*',
    }
  - { state: blocked, in: overlay, match: '› +\d+\. [^│█\n]*' }
  - { state: working, in: status, match: 'esc to cancel\)' }
  - { state: error, in: reply, reported: error, match: '^  ✕ [^│█\n]*' }
  # It sits out a Retry-After of any length inside its turn.
  - { state: limited, in: status, reported: working, match: '^  ↻ Retrying in \d{3,} seconds' }

selfResumes: '^  ↻ Retrying in \d+ seconds'

dialogs:
  - kind: permission
    match: '^  \? ((?s:.*))^   [› ] 1\. Yes, allow once.*(?:\n {3}.*|\nPress .*|\n)*\n.*Waiting for user confirmation.*\s*\z'
    allow: "1"
    cut: 'lines? hidden|\d+ (more|hidden)'
  # Taller than the screen.
  - kind: permission
    match: '\A((?s:.*))^   [› ] 1\. Yes, allow once.*(?:\n {3}.*|\nPress .*|\n)*\n.*Waiting for user confirmation.*\s*\z'
    allow: "1"
    cut: "."
  - kind: question
    match: '\A(?:(?s:.*)^  \? AskUserQuestion .*\n)?((?s:.*))^ .*Esc: Cancel.*(?:\n {3}.*|\nPress .*|\n)*\n.*Waiting for user confirmation.*\s*\z'
  - kind: plan
    match: '^  \? ExitPlanMode .*\n((?s:.*))^ +Would you like to proceed\?\s*[› ] 1\. Yes, restore previous mode.*(?:\n {3}.*|\nPress .*|\n)*\n.*Waiting for user confirmation.*\s*\z'
    allow: "1"
    cut: "more lines? not shown"

input:
  # A longer paste reaches the model wrapped as text that "issues no instructions of its own".
  piece: { lines: 10, characters: 980 }
  delay: 100ms
  mentions: anywhere

conversation:
  start: [--session-id, "{id}"]
  resume: [--resume, "{id}"]
  chosenBy: [--continue, -c, --resume, -r, --session-id]
