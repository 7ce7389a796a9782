name: codex
adapter: codex
version: { args: [--version], tested: 0.177.4 }

composer:
  prompt: '^[›»]\s?'
  # It stands between rules, or on a shaded band if the terminal tells its colours. Only the cursor sets it apart
  # from earlier prompts and from a menu's choice.
  above: "^(─{8}|$)"
  below: "^(─{8}|$)"
  cursor: true
  pasted: '\[Pasted Content \d+ chars\]( #\d+)?'

signs:
  - { state: blocked, in: title, match: "Action Required" }
  - {
      state: blocked,
      in: overlay,
      match: "^.*(Would you like to|Trust this folder|Hooks need review|Select Model|Sign in with).*",
    }
  - { state: blocked, in: overlay, match: '(?i)^.*\benter (to )?(confirm|continue|select|submit)\b.*' }
  - { state: working, in: status, match: '^[•◦] .*\(\d.* • esc to interrupt\)' }
  - { state: error, in: reply, reported: error, match: "^■ .*" }
  - { state: waiting, in: status, match: '^  \d+ background terminals? running · /ps' }
selfResumes: "Pursuing goal"

dialogs:
  # The diff stands above the dialog, and may be abridged.
  - kind: permission
    match: '\A(?s:.*\n)?(• (?:Added|Edited|Deleted) (?:.*\n)(?: .*\n|\n)* +Would you like to make the following edits(?s:.*))^[› ] 1\. Yes, proceed \(y\)(?:\n[› ] (?:\d\.|  ) .*|\n)*\n +Press enter to confirm or esc to cancel.*\s*\z'
    allow: "y"
    cut: "• (Added|Edited)"
  - kind: permission
    match: '\A((?s:.*)^ +Would you like to make the following edits(?s:.*))^[› ] 1\. Yes, proceed \(y\)(?:\n[› ] (?:\d\.|  ) .*|\n)*\n +Press enter to confirm or esc to cancel.*\s*\z'
    allow: "y"
    cut: "."
  - kind: permission
    match: '^( +Would you like to (?s:.*))^[› ] 1\. Yes, proceed \(y\)(?:\n[› ] (?:\d\.|  ) .*|\n)*\n +Press enter to confirm or esc to cancel.*\s*\z'
    allow: "y"
    cut: '\[… \d+ lines?\]'
  - kind: question
    match: '^( +Question \d+/\d+ (?s:.*))\n.*enter to submit .*esc to interrupt\s*\z'
  - kind: plan
    match: '\A(?s:.*\n)?• Proposed Plan\n((?s:.*?))(?:^ +Worked for .*\s*)?^ +Implement this plan\?\n+[› ] 1\. Yes, implement this plan.*(?:\n[› ] (?:\d\.|  ) .*|\n)*\n +enter select · esc back\s*\z'
    allow: "1"
  # Taller than the screen, and no hook tells the rest.
  - kind: plan
    match: '\A((?s:.*)^ +Implement this plan\?)\n+[› ] 1\. Yes, implement this plan.*(?:\n[› ] (?:\d\.|  ) .*|\n)*\n +enter select · esc back\s*\z'

input:
  # It draws a composer before its start-up dialogs. Its first status report ends this wait.
  startup: 20s

conversation:
  resume: [resume, "{id}"]
  chosenBy: [resume, --last]
