name: setup-go stand-in
description: Puts $REAL_GO on PATH, and writes the version that was asked for to $RESULTS/setup-go.
inputs:
  go-version: {description: The version, required: true}
  cache: {description: Unused, default: "true"}
runs:
  using: composite
  steps:
    - if: always()
      shell: bash
      env:
        VERSION: ${{ inputs.go-version }}
      run: |
        echo "$VERSION" >"$RESULTS/setup-go"
        echo "$REAL_GO" >>"$GITHUB_PATH"
