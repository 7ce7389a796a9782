name: gemini
adapter: gemini
version: { args: [--version], tested: 0.72.0 }

composer:
  prompt: "^ [>*] ?"
  # Its edges are half blocks in true colour, rules with no colour, and blank rows in 256 colours.
  above: "^([▄─]{8}|$)"
  below: "^([▀─]{8}|$)"
  # Earlier prompts are drawn like the composer, but have more below them.
  footerLines: 3
  placeholder: "^(Type your message or @path/to/file|Press '(Esc|i)' for (NORMAL|INSERT) mode.)$"
  pasted: '\[Pasted Text: \d+ (lines|chars)( #\d+)?\]'

signs:
  - { state: blocked, in: title, match: "Action Required" }
  - {
      state: blocked,
      in: overlay,
      match: '(Allow execution of|Apply this change|Do you trust the files|Usage limit reached|Select Model|How would you like to authenticate)[^│\n]*',
    }
  - { state: blocked, in: overlay, match: '│ +● +\d+\. [^│\n]*' }
  # It must be the last box on the screen, or it is only quoted.
  - state: limited
    in: overlay
    match: '(Usage limit reached|We are currently experiencing high demand)[^╰]*│ ● \d\. (Keep trying|Switch to)[^╰]*╰─+╯\s*\z'
  - { state: working, in: title, match: "^[✦⏲].*" }
  - { state: working, in: status, match: '\(esc to cancel, \d[^)]*\)' }
  - { state: limited, in: reply, match: '(?i)^✕ \[API Error.*(quota|usage limit).*' }
  - { state: error, in: reply, match: '^✕ \[API Error.*' }
  - { state: waiting, in: status, match: '\d+ Background process(es)?$' }

dialogs:
  # First, as a plan may quote any other dialog. Its choice 1 would accept edits unasked from then on.
  - kind: plan
    match: '^│ Ready to start implementation\? +│\n((?s:.*))^│ [● ] 1\. +Yes, automatically.*\n(?:│ {7}\S.*\n)*│ [● ] 2\. +Yes, manually accept edits[^╭╰]*╰─+╯\s*\z'
    allow: "2"
    cut: 'lines? hidden|\d+ hidden'
  - kind: permission
    match: '^│ \? ((?s:.*))^│ [● ] 1\. Allow once[^╭╰]*╰─+╯\s*\z'
    allow: "1"
    cut: 'lines? hidden|\d+ hidden'
  # Taller than the screen.
  - kind: permission
    match: '\A((?:│.*\n)+)│ [● ] 1\. Allow once[^╭╰]*╰─+╯\s*\z'
    allow: "1"
    cut: "."
  - kind: question
    match: '^│ Answer Questions +│\n([^╭╰]*)^│ .*Esc to cancel[^╭╰]*╰─+╯\s*\z'
# Its dialog about high demand hides the API's own words, which say when to try again. They show once it is left.
leaveLimit: 'high demand[^╰]*\d\. Stop\b'

input:
  # An Enter that comes right after a paste is taken as a line break.
  delay: 150ms
  # It shows its prompt before it is set up. Its first hook tells when it is, so this wait is for a launch without hooks.
  startup: 15s
  mentions: anywhere

conversation:
  start: [--session-id, "{id}"]
  resume: [--resume, "{id}"]
  chosenBy: [--resume, -r, --session-id]
