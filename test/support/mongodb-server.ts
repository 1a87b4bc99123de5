// A throwaway MongoDB on loopback, which wants a login.
import { MongoClient } from 'mongodb';
import { createServerHome } from './server-process.js';

export const MONGO_LOGIN = { username: 'ann', password: 'open@sesame' };

export async function startMongoDb() {
  const home = await createServerHome('mongodb');
  const { port, folder } = home;
  const storage = ['--dbpath', folder, '--wiredTigerCacheSizeGB', '0.25'];
  const network = ['--bind_ip', '127.0.0.1', '--port', String(port), '--nounixsocket', '--auth'];
  const command = ['mongod', ...storage, ...network, '--setParameter', 'diagnosticDataCollectionEnabled=false'];
  const kill = await home.launch({ command, ready: 'Waiting for connections' });

  const first = new MongoClient(`mongodb://127.0.0.1:${port}`);
  await first.db('admin').command({ createUser: MONGO_LOGIN.username, pwd: MONGO_LOGIN.password, roles: ['root'] });
  await first.close();
  const url = `mongodb://${MONGO_LOGIN.username}:${encodeURIComponent(MONGO_LOGIN.password)}@127.0.0.1:${port}`;
  const client = new MongoClient(url);
  return {
    port,
    url,
    client,
    async stop() {
      await client.close();
      await kill();
      home.remove();
    },
  };
}
