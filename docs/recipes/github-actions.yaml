# Checks a module as a GitHub Actions matrix. Its go.mod lists testera as a tool.
name: testera
on: [push, pull_request]

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with: { go-version: stable }
      - run: |
          go build -o testera github.com/testera-go/testera/cmd/testera
          ./testera build -o harness ./...
          tar -cf harness.tar testera harness # an artifact would lose the modes
      - uses: actions/upload-artifact@v4
        with: { name: harness, path: harness.tar }

  shard:
    needs: build
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [0, 1, 2, 3]
    env:
      SHARD: ${{ matrix.shard }}
      SHARDS: ${{ strategy.job-total }}
      BOUND: 7
    steps:
      - uses: actions/download-artifact@v4
        with: { name: harness }
      # Any verdict is for the merge to judge.
      - run: |
          tar -xf harness.tar
          ./testera check --harness harness --bound "$BOUND" --shard "$SHARD/$SHARDS" --json >"shard-$SHARD.json" || test $? -lt 3
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: shard-*.json

  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v4
        with: { merge-multiple: true }
      - run: |
          tar -xf harness.tar
          ./testera merge --junit testera.xml shard-*.json
