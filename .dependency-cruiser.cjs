const rule = (name, from, to) => ({ name, severity: 'error', from, to });
const source = (path) => ({ path, pathNot: '\\.test\\.ts$' });

/** Imports go one way: lab → services → packages. */
module.exports = {
  forbidden: [
    rule('packages-know-no-service-or-lab', source('^packages/'), { path: '^(services|lab|k6)/' }),
    rule('services-know-no-lab', source('^services/'), { path: '^(lab|k6)/' }),
    rule('services-know-no-other-service', source('^services/([^/]+)/'), {
      path: '^services/',
      pathNot: '^services/$1/',
    }),
    rule('deadline-has-no-dependencies', source('^packages/deadline/'), { pathNot: '^packages/deadline/' }),
    rule('k6-needs-nothing-installed', source('^k6/'), { pathNot: '^k6|/@types/k6/' }),
    rule('the-page-bundles-no-server-code', source('^lab/console/'), {
      path: '^(lab/src|services|packages|k6)/',
      pathNot: '^lab/src/(console/(messages|differences)|formats)\\.ts$',
      dependencyTypesNot: ['type-only'],
    }),
    rule('no-cycles', {}, { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } }),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    exclude: { path: '^(packages|services)/[^/]+/dist/' },
    tsConfig: { fileName: 'tsconfig.json' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'require', 'node'] },
  },
};
