name: cache/save stand-in
description: Copies a directory to $RESULTS/cache. It fails if $BROKEN_CACHE is set.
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
        mkdir -p "$RESULTS/cache/$KEY"
        cp -R "$DIRECTORY"/* "$RESULTS/cache/$KEY"
