# Before a commit, work is at risk by definition, so the hook runs before a push. The commits
# that are about to go are still unpushed then, and that reason is waived.
#
# No hook claims that all work is saved: pre-commit puts unstaged edits aside while one runs.
- id: converge-gate
  name: no new file is left out of the push
  description: Fails if the worktree that pushes holds files that were never committed.
  entry: converge-gate check --worktree --allow unpushed,stash
  language: golang
  stages: [pre-push]
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: "3.2.0"
