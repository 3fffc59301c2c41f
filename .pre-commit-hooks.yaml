- id: rulecue-check
  name: rulecue check
  description: Report faults in the project's rules for coding agents.
  entry: rulecue check
  language: python
  pass_filenames: false
  # Moving any file can leave a pattern or a named path behind.
  always_run: true
- id: rulecue-diff
  name: rulecue check --diff
  description: Run the checks in the project's rules on the staged changes, or on the range given with --from-ref and --to-ref.
  entry: rulecue check --diff --staged
  language: python
  pass_filenames: false
  # A commit that only deletes a frozen file has no files to pass.
  always_run: true
  stages: [pre-commit]
