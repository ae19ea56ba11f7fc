name: cache/restore stand-in
description: Copies an entry from $RESULTS/cache, if it is there. It fails if $BROKEN_CACHE is set.
inputs:
  key: {description: The entry's name, required: true}
  path: {description: The directory, required: true}
runs:
  using: composite
  steps:
    - if: always()
      shell: bash
      env:
        KEY: ${{ inputs.key }}
        DIRECTORY: ${{ inputs.path }}
      run: |
        test -z "${BROKEN_CACHE:-}"
        if [ -d "$RESULTS/cache/$KEY" ]; then
          mkdir -p "$DIRECTORY"
          cp -R "$RESULTS/cache/$KEY"/* "$DIRECTORY"
        fi
