packages:
  - packages/*
  - services/*
  - lab
  - examples/express
  - bench

# `pnpm demo` in a fresh clone installs first.
verifyDepsBeforeRun: install
# What it prints while it installs must not get into the output of the command that follows.
useStderr: true

# These ship their binaries as packages, or are optional speed-ups, so nothing needs compiling.
ignoredBuiltDependencies:
  - '@swc/core'
  - cpu-features
  - esbuild
  - protobufjs
  - ssh2
  - unrs-resolver
  - '@parcel/watcher'
