// With `--json`, standard output is for JSON only, so pnpm must not print its banner there.
module.exports = {
  hooks: {
    updateConfig: (config) => (process.argv.includes('--json') ? { ...config, reporter: 'silent' } : config),
  },
};
