# Neither runs before a commit, when work is at risk by definition.
- id: converge-gate
  name: all work is saved elsewhere
  description: >-
    Fails if the repository holds work that exists nowhere else. Run it with --all-files,
    or pre-commit puts unstaged edits aside first.
  entry: converge-gate check
  language: golang
  stages: [manual]
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: "3.2.0"

# The commits that are about to be pushed are still unpushed, so that reason is waived.
- id: converge-gate-push
  name: no file is left out of the push
  description: Fails if a worktree holds files that were never committed.
  entry: converge-gate check --allow unpushed,stash,locked
  language: golang
  stages: [pre-push]
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: "3.2.0"
