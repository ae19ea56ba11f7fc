# After a failed step, a gate that cannot be started still gives an outcome.
on: push
jobs:
  broken:
    runs-on: ubuntu-latest
    steps:
      - run: exit 1
      - id: gate
        if: always()
        uses: YOUR-ORG/converge-gate@main
        with:
          binary: ./missing
      - if: always()
        env:
          OUTPUTS: ${{ toJSON(steps.gate.outputs) }}
        run: printf '%s' "$OUTPUTS" >"$RESULTS/outputs.json"
