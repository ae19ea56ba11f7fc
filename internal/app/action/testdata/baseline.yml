# Each job records a baseline, and is then judged by what is new. They share one cache.
on: push
jobs:
  harmless:
    runs-on: ubuntu-latest
    steps:
      - uses: stand-in/checkout@v7
      - run: |
          echo token >credentials.json
          echo "$COUNTING_GO" >>"$GITHUB_PATH"
      - id: before
        uses: YOUR-ORG/converge-gate@main
        with: {fail-on: never, upload: false}
      - run: cat credentials.json
      - id: gate
        uses: YOUR-ORG/converge-gate@main
        if: always()
        with:
          since: ${{ steps.before.outputs.transcript }}
          upload: false
      - run: echo ${{ steps.gate.outputs.outcome }} >>"$RESULTS/harmless"
  cached:
    needs: harmless
    runs-on: ubuntu-latest
    steps:
      - uses: stand-in/checkout@v7
      - run: |
          echo token >credentials.json
          echo "$COUNTING_GO" >>"$GITHUB_PATH"
      - id: before
        uses: YOUR-ORG/converge-gate@main
        with: {fail-on: never, upload: false}
      - run: cat credentials.json
      - id: gate
        uses: YOUR-ORG/converge-gate@main
        if: always()
        with:
          since: ${{ steps.before.outputs.transcript }}
          upload: false
      - run: echo ${{ steps.gate.outputs.outcome }} >>"$RESULTS/harmless"
  working:
    needs: cached
    runs-on: ubuntu-latest
    env:
      BROKEN_CACHE: "yes"
    steps:
      - uses: stand-in/checkout@v7
      - run: |
          echo token >credentials.json
          echo "$COUNTING_GO" >>"$GITHUB_PATH"
      - id: before
        uses: YOUR-ORG/converge-gate@main
        with: {fail-on: never, upload: false}
      - run: echo work >work.go
      - id: gate
        uses: YOUR-ORG/converge-gate@main
        if: always()
        with:
          since: ${{ steps.before.outputs.transcript }}
          upload: false
      - if: always()
        env:
          OUTPUTS: ${{ toJSON(steps.gate.outputs) }}
        run: printf '%s' "$OUTPUTS" >"$RESULTS/outputs.json"
