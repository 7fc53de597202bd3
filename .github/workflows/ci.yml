name: CI

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: '17 3 * * *'
  workflow_dispatch:

permissions:
  contents: read

jobs:
  checks:
    name: Lint, types, tests and the headline lessons (Node ${{ matrix.node }})
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        node: [20, 24]
    env:
      CHROMIUM: /usr/bin/google-chrome
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
      - uses: mamba-org/setup-micromamba@v2
      - run: bash .ci/run

  platforms:
    name: The demo on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 15
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: npx --yes pnpm@10 bcps doctor
      - run: npx --yes pnpm@10 demo

  compose:
    name: Compose and its k6 profile
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - run: docker compose up --build --wait
      - run: docker compose run --rm k6

  lessons:
    name: Every lesson (${{ matrix.driver }})
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        driver: [k6, builtin]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - uses: grafana/setup-k6-action@v1
        with:
          k6-version: 1.2.3
      - run: npx --yes pnpm@10 bcps run --all --driver ${{ matrix.driver }} --seed ${{ github.run_number }} --out reports
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: lessons-${{ matrix.driver }}
          path: reports
