/** The rooms of `src`, each with the rooms that it may import. */
const rooms = {
  core: [],
  engine: ['core'],
  dag: ['core'],
  runner: ['core', 'engine', 'dag'],
  local: ['core', 'engine', 'dag', 'runner'],
  aws: ['core', 'engine', 'dag', 'runner'],
  testing: ['core', 'engine', 'dag', 'runner'],
  integrations: ['core', 'dag'],
  api: ['core', 'engine'],
  cli: ['core', 'engine', 'dag', 'runner', 'local', 'aws', 'api'],
};

const forbid = (name, from, to) => ({ name, severity: 'error', from, to });

export default {
  forbidden: [
    ...Object.entries(rooms).map(([room, allowed]) =>
      forbid(
        `${room}-imports`,
        { path: `^src/${room}/` },
        { path: '^src/', pathNot: `^src/(${[room, ...allowed].join('|')})/` },
      ),
    ),
    forbid('known-rooms', { path: '^src/.+/', pathNot: `^src/(${Object.keys(rooms).join('|')})/` }, {}),
    forbid('src-stands-alone', { path: '^src/' }, { path: '^(functions|containers|infra|web)/' }),
    forbid('local-commands-load-no-sdk', { path: '^src/cli/' }, { path: '^src/aws/', dynamic: false }),
    forbid(
      'web-knows-only-the-api',
      { path: '^web/' },
      { path: '^(src|functions|containers|infra)/', pathNot: '^src/api/' },
    ),
    forbid('web-takes-only-types', { path: '^web/' }, { path: '^src/', dependencyTypesNot: ['type-only'] }),
    forbid('no-cycles', {}, { circular: true }),
    forbid('resolvable', {}, { couldNotResolve: true }),
    forbid('core-does-no-io', { path: '^src/core/' }, { dependencyTypes: ['core'] }),
    forbid(
      'aws-stays-in-aws',
      { path: '^src/', pathNot: '^src/(aws|integrations/aws)/' },
      { path: 'node_modules/(@aws-sdk|aws-cdk)' },
    ),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default'] },
  },
};
