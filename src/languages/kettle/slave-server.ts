import type { SlaveServer } from '../../document/slave-server.js';
import type { CarteRun, CarteStatus } from '../../io/network/carte.js';
import { running } from '../host/context.js';
import { List } from '../jdk/collections.js';
import { rethrowAs } from '../jdk/objects.js';
import { defineClass, typeNamed, type JavaType } from '../jdk/types.js';

export class Slave {
  constructor(readonly server: SlaveServer) {}
}

class Status {
  constructor(readonly carte: CarteStatus) {}
}

class RunStatus {
  readonly javaType: JavaType;

  constructor(
    readonly run: CarteRun,
    id: string,
  ) {
    this.javaType = typeNamed(id);
  }
}

declare module '../jdk/signatures.js' {
  interface Held {
    SlaveServer: Slave;
    SlaveServerStatus: Status;
    SlaveServerTransStatus: RunStatus;
    SlaveServerJobStatus: RunStatus;
  }
}

defineClass(
  'SlaveServer',
  'org.pentaho.di.cluster.SlaveServer',
  { heldBy: Slave, hasEffects: true },
  {
    'String getName|toString()': ({ server }) => server.name,
    'String getHostname()': ({ server }) => server.host || null,
    'String getPort()': ({ server }) => server.port || null,
    'String getWebAppName()': ({ server }) => server.application || null,
    'String getUsername()': ({ server }) => server.user || null,
    'boolean isMaster()': ({ server }) => server.isMaster,
    'boolean isSslMode()': ({ server }) => server.isSecure,
    'SlaveServerStatus getStatus()': ({ server }) =>
      new Status(rethrowAs('KettleException', () => running.context.run.ask('slaveStatus', server))),
  },
);

const listOf = (runs: CarteRun[], id: string): List => new List(runs.map((run) => new RunStatus(run, id)));

defineClass(
  'SlaveServerStatus',
  'org.pentaho.di.www.SlaveServerStatus',
  { heldBy: Status },
  {
    'String getStatusDescription()': ({ carte }) => carte.status,
    'List getTransStatusList()': ({ carte }) => listOf(carte.transformations, 'SlaveServerTransStatus'),
    'List getJobStatusList()': ({ carte }) => listOf(carte.jobs, 'SlaveServerJobStatus'),
  },
);

for (const kind of ['Trans', 'Job'] as const) {
  defineClass(
    `SlaveServer${kind}Status`,
    `org.pentaho.di.www.SlaveServer${kind}Status`,
    {},
    {
      'String getId()': ({ run }) => run.id,
      'String getStatusDescription()': ({ run }) => run.status,
      'boolean isRunning()': ({ run }) => /^(running|initializing)$/i.test(run.status),
      'boolean isWaiting()': ({ run }) => /^waiting$/i.test(run.status),
      'boolean isFinished()': ({ run }) => /^finished/i.test(run.status),
      'boolean isStopped()': ({ run }) => /^stopped/i.test(run.status),
      ...({ [`String get${kind}Name()`]: ({ run }: RunStatus) => run.name } as object),
    },
  );
}
