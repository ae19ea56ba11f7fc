# An agent leaves work behind on a runner whose Go is too old.
on: push
jobs:
  agent:
    runs-on: ubuntu-latest
    steps:
      - uses: stand-in/checkout@v7
      - run: |
          echo work >gen.go
          echo "$OLD_GO" >>"$GITHUB_PATH"
      - id: gate
        uses: YOUR-ORG/converge-gate@main
        with:
          artifact-name: evidence
          retention-days: 3
          rescue: true
      - run: touch "$RESULTS/deployed"
      - if: always()
        env:
          OUTPUTS: ${{ toJSON(steps.gate.outputs) }}
        run: printf '%s' "$OUTPUTS" >"$RESULTS/outputs.json"
