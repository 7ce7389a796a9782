name: claude
adapter: claude
version: { args: [--version], tested: 2.1.358 }

composer:
  prompt: '^❯\s?'
  above: "^─{8}"
  below: "^─{3}"
  scrolled: '^─{3} ↑ \d+ more'
  pasted: '\[(Pasted text|\.\.\.Truncated text) #\d+[^\]]*\]'

signs:
  - {
      state: blocked,
      in: overlay,
      match: "(?i)^.*(Do you want to|Trust this folder|Select model|Select login method).*",
    }
  - {
      state: blocked,
      in: overlay,
      match: "(?i)^.*(enter to (confirm|select|save|continue)|esc to (cancel|close|exit)).*",
    }
  # A dialog that opens while the composer holds text leaves the composer on screen.
  - { state: blocked, in: status, match: "^ {1,2}(You can answer in a moment|Send or clear your message to answer)" }
  - { state: working, in: footer, match: "esc to interrupt" }
  - { state: limited, in: report, reported: error, match: "(?i).*(hit your .*limit|limit reached|resets ).*" }
  - { state: limited, in: reply, reported: error, match: '^(∷|  ⎿)\s+.*(hit your .*limit|limit reached).*' }
  # The menu that follows a limit. It must be the last on the screen, or it is only quoted.
  - state: limited
    in: overlay
    match: '(hit your .*limit|out of .*usage|limit reached)[^❯]*(❯./rate-limit-options[^❯]*)?What do you want to do\?\s*❯[^❯]*\z'
  - { state: limited, in: overlay, match: 'What do you want to do\?\s*❯[^❯]*wait for limit to reset[^❯]*\z' }
  - { state: waiting, in: report, reported: working, match: ".*still running.*" }
  - { state: waiting, in: footer, match: '\d+ (shell|monitor|background task)s?\b' }
# Only while it counts down: the same words stay in the history after it has gone on.
selfResumes: "^ +Continuing (automatically|shortly)|/goal active"

# For when no hook waits beside the dialog.
dialogs:
  - kind: permission
    match: '^─{8,}\n((?s:.*)^ Do you want to .*)\n [❯ ] 1\. Yes(?:\n [❯ ] (?:\d\.|  ) .*|\n)*\n .*(?i:esc to cancel).*\s*\z'
    allow: "1"
    cut: '… \+\d+ lines'
  - kind: question
    match: '^─{8,}\n( +Ask\b(?s:.*))\n.*(?i:esc to cancel)\s*\z'
  - kind: plan
    match: '^ +Here is Claude.s plan:\n((?s:.*))^ +Would you like to proceed\?(?:\n {3}.*|\n)*(?i:esc to cancel)\s*\z'

input:
  # A paste of 4 lines or 801 characters reaches the model wrapped as content that the user did not write.
  piece: { lines: 3, characters: 780 }
  leadIn: "Do as follows: "
  mentions: word-start

conversation:
  start: [--session-id, "{id}"]
  resume: [--resume, "{id}"]
  chosenBy: [--continue, -c, --resume, -r, --session-id]
