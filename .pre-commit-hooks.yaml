- id: tdd-audit
  name: tdd-audit
  description: Checks that what is about to be pushed was built test-first. Builds tdd-audit from source.
  entry: tdd-audit hook pre-push
  language: python
  stages: [pre-push]
  pass_filenames: false
  always_run: true
  minimum_pre_commit_version: 3.2.0

- id: tdd-audit-system
  name: tdd-audit
  description: The same, with the tdd-audit that is on the PATH.
  entry: tdd-audit hook pre-push
  language: system
  stages: [pre-push]
  pass_filenames: false
  always_run: true
  minimum_pre_commit_version: 3.2.0
