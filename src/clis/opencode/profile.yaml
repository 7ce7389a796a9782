name: opencode
adapter: opencode
version: { args: [--version], tested: 1.19.5 }

composer:
  # It has no prompt sign. Earlier prompts and dialogs have the same bar, but neither the cursor nor this lower edge.
  prompt: "^ *┃"
  border: "^ *┃"
  below: "^ *╹▀+"
  labelRows: 1
  cursor: true
  placeholder: '^Ask anything(…|\.\.\.)(\s+"[^"]*")?$'
  pasted: '\[Pasted ~\d+ lines\]'

signs:
  - {
      state: blocked,
      in: overlay,
      match: "Permission required|Reject permission|enter (submit|confirm|toggle)|esc dismiss",
    }
  - { state: blocked, in: overlay, match: '\S[^\n┃]{0,40}? {8,}esc( |$)' }
  - { state: blocked, in: footer, match: "exit shell mode" }
  - { state: working, in: footer, match: '\S+ (again to )?interrupt' }

dialogs:
  - { kind: permission, match: '△ Permission required((?s:.*))^ *┃ +Allow once +Allow always +Reject[^△]*\z' }
  - { kind: question, match: '((?:^ *┃.*\n)+)^ *┃ .*esc dismiss[^△]*\z' }

conversation:
  resume: [--session, "{id}"]
  chosenBy: [--continue, -c, --session, -s, --fork]
