name: checkout stand-in
description: Leaves what actions/checkout leaves after a push to main, fetched from $FORGE.
runs:
  using: composite
  steps:
    - shell: bash
      run: |
        git init -q
        git remote add origin "file://$FORGE"
        git fetch -q --no-tags --depth=1 origin "+$GITHUB_SHA:refs/remotes/origin/main"
        git checkout -q -B main origin/main
