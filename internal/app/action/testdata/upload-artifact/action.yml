name: upload-artifact stand-in
description: Copies a directory to $RESULTS/artifacts, and like the real one refuses a repeated name.
inputs:
  name: {description: The artifact's name, required: true}
  path: {description: The directory, required: true}
  retention-days: {description: Written to $RESULTS/retention, default: ""}
  if-no-files-found: {description: Always taken as error, default: warn}
  include-hidden-files: {description: Always taken as true, default: "false"}
outputs:
  artifact-url:
    description: A made-up address
    value: https://artifacts.invalid/${{ inputs.name }}
runs:
  using: composite
  steps:
    - if: always()
      shell: bash
      env:
        NAME: ${{ inputs.name }}
        FROM: ${{ inputs.path }}
        DAYS: ${{ inputs.retention-days }}
      run: |
        mkdir -p "$RESULTS/artifacts"
        mkdir "$RESULTS/artifacts/$NAME"
        cp -R "$FROM"/* "$RESULTS/artifacts/$NAME"
        echo "$DAYS" >>"$RESULTS/retention"
