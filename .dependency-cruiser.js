/** The rooms of `src`, each with the rooms that it may import. */
const rooms = {
  core: [],
  replies: ['core'],
  engine: ['core', 'replies'],
  dag: ['core'],
  runner: ['core', 'engine', 'dag'],
  host: ['core', 'engine', 'runner'],
  local: ['core', 'engine', 'dag', 'runner', 'host'],
  releases: ['core', 'replies', 'engine', 'dag', 'runner', 'local', 'api'],
  aws: ['core', 'replies', 'engine', 'dag', 'runner', 'releases'],
  testing: ['core', 'replies', 'engine', 'dag', 'runner', 'host'],
  integrations: ['core', 'dag'],
  api: ['core', 'replies', 'engine'],
  cli: ['core', 'replies', 'engine', 'dag', 'runner', 'host', 'local', 'releases', 'aws', 'api'],
};

/** Inside these rooms, a folder imports only those that come before it. */
const layers = {
  core: [
    'base',
    'time',
    'conf',
    'graph',
    'releases',
    'task',
    'run',
    'items',
    'schedule',
    'pools',
    'waits',
    'staleness',
    'deadlines',
    'backfills',
    'workers',
    'spot',
    'explain',
  ],
  engine: [
    'ports',
    'adapters',
    'store',
    'records',
    'context',
    'reads',
    'staleness',
    'queries',
    'effects',
    'runs',
    'steps',
    'commands',
  ],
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
    ...Object.entries(layers).flatMap(([room, folders]) => [
      forbid(
        `${room}-folders`,
        { path: `^src/${room}/`, pathNot: `^src/${room}/(${folders.join('|')})/` },
        {},
      ),
      ...folders.map((folder, at) =>
        forbid(
          `${room}-${folder}-imports`,
          { path: `^src/${room}/${folder}/` },
          { path: `^src/${room}/`, pathNot: `^src/${room}/(${folders.slice(0, at + 1).join('|')})/` },
        ),
      ),
    ]),
    { ...forbid('no-folder-cycles', { path: '^src/' }, { circular: true }), scope: 'folder' },
    forbid('known-rooms', { path: '^src/.+/', pathNot: `^src/(${Object.keys(rooms).join('|')})/` }, {}),
    forbid('src-stands-alone', { path: '^src/' }, { path: '^(functions|containers|infra|web)/' }),
    forbid('local-commands-load-no-sdk', { path: '^src/cli/' }, { path: '^src/aws/', dynamic: false }),
    forbid(
      'web-knows-only-the-api',
      { path: '^web/' },
      { path: '^(src|functions|containers|infra)/', pathNot: '^src/api/' },
    ),
    forbid('web-takes-only-types', { path: '^web/' }, { path: '^src/', dependencyTypesNot: ['type-only'] }),
    // Loading the schemas would load zod, which every command and task would wait for.
    forbid(
      'replies-are-types-outside-the-api',
      { path: '^src/', pathNot: '^src/(api|replies)/' },
      { path: '^src/replies/', dependencyTypesNot: ['type-only'] },
    ),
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
