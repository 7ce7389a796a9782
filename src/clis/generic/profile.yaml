# Any program. A prompt is recognised by the agent's `ready:` pattern or by the program's OSC 7501 reports.
name: generic

input:
  delay: 300ms
  startup: 300ms
