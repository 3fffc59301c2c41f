- id: rulecue-check
  name: rulecue check
  description: Report faults in the project's rules for coding agents.
  entry: rulecue check
  language: python
  pass_filenames: false
  # Moving any file can leave a pattern or a named path behind.
  always_run: true
