name: pi
version: { tested: 1.12.0 }

# No prompt sign: the text stands between two rules. During a turn the upper one has a spinner in it.
composer:
  prompt: "^"
  above: "^─{2}"
  below: "^─{3}"
  footerLines: 3
  pasted: '\[paste #\d+ [^\]]*\]'

# It reports `working`, `blocked` and `error` itself, through OSC 7501. This sign adds the error's words.
signs:
  - { state: error, in: status, reported: error, match: "^ Error: .*" }

# Its footer: ↑50k ↓20 $0.150 25.0%/200k (auto)
readouts:
  context: '([\d.]+)%/'
  cost: '\$([\d.]+)'

conversation:
  start: [--session-id, "{id}"]
  resume: [--session-id, "{id}"]
  chosenBy: [--continue, -c, --resume, -r, --session, --session-id]
