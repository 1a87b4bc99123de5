import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { ZipFile } from 'yazl';
import { FileSystem } from '../src/io/file-system/file-system.js';
import { fileNameOf, folderOf, readWhole, type InputFile } from '../src/io/file-system/input-file.js';
import { requireListed } from '../src/io/file-system/listing.js';
import { LocalProvider } from '../src/io/file-system/local/local-provider.js';
import { confinePaths, joinPath } from '../src/io/file-system/names.js';
import { scratch } from './support/files.js';

const textOf = async (file: InputFile) => (await readWhole(file)).toString();

function zipOf(entries: Record<string, string>) {
  const zip = new ZipFile();
  for (const [name, text] of Object.entries(entries)) zip.addBuffer(Buffer.from(text), name);
  zip.end();
  return buffer(zip.outputStream);
}

/** Serves a folder as `remote://host/`, and gives out no local path. */
function remoteProvider(folder: string) {
  const local = new LocalProvider();
  const root = 'remote://host';
  const inFolder = (url: string) => folder + url.slice(root.length);
  function asRemote(file: InputFile): InputFile {
    const url = root + file.path.slice(folder.length);
    return { ...file, path: url, url, rootUrl: `${root}/`, localPath: undefined };
  }
  return {
    resolve: (name) => name,
    stat: async (url) => asRemote(await local.stat(inFolder(url))),
    list: async (file, deep) => (await local.list(await local.stat(inFolder(file.path)), deep)).map(asRemote),
    isEmptyFolder: (url) => local.isEmptyFolder(inFolder(url)),
    canAccess: async () => true,
    openOutput: (url, options) => local.openOutput(inFolder(url), options),
    makeFolder: (url) => local.makeFolder(inFolder(url)),
    remove: (url) => local.remove(inFolder(url)),
    removeFolder: (url, recursive) => local.removeFolder(inFolder(url), recursive),
    rename: (url, target) => local.rename(inFolder(url), inFolder(target)),
    setModified: (url, time) => local.setModified(inFolder(url), time),
  };
}

test('a write that fails leaves the previous file, and no draft', async () => {
  const folder = scratch({ 'a.txt': 'old' });
  function* failing() {
    yield Buffer.from('new');
    throw new Error('The source broke.');
  }
  await expect(new FileSystem().write(path.join(folder, 'a.txt'), failing())).rejects.toThrow('The source broke.');
  expect(readdirSync(folder)).toEqual(['a.txt']);
  expect(readFileSync(path.join(folder, 'a.txt'), 'utf8')).toBe('old');
});

test('a held draft is not listed, and appears when it is published', async () => {
  const files = new FileSystem();
  const folder = await files.find(scratch());
  const drafts = [];
  await files.write(joinPath(folder.path, 'a.txt'), 'text', { hold: (draft) => drafts.push(draft) });
  expect(await files.list(folder)).toEqual([]);
  expect(await files.isEmptyFolder(folder.path)).toBe(false);
  await drafts[0].publish();
  expect(await Promise.all((await files.list(folder)).map(textOf))).toEqual(['text']);
});

test('a listing takes the files that match, and names what is required but lacking', async () => {
  const folder = scratch({ 'b.csv': '', 'a.csv': '', 'c.txt': '', 'sub/d.csv': '' });
  symlinkSync(folder, path.join(folder, 'sub/loop'));
  const files = new FileSystem();
  const list = await files.listFiles([{ name: folder, wildcard: '.*csv', exclusion: 'b.*', includesSubfolders: true }]);
  expect(requireListed(list).map(({ baseName }) => baseName)).toEqual(['a.csv', 'd.csv']);

  const lacking = await files.listFiles([
    { name: `${folder}/none`, isRequired: true },
    { name: folder, wildcard: 'none', isRequired: true },
  ]);
  expect(() => requireListed(lacking)).toThrow(/none does not exist\. Nothing in the required folder/);
});

test('a field has the name of a file in an archive as Kettle escapes it, and that name finds the file', async () => {
  const folder = scratch({ 'in 1.zip': await zipOf({ 'a #1.txt': 'zipped' }) });
  const files = new FileSystem();
  const [entry] = await files.list(await files.find(`zip:${folder}/in 1.zip`));
  const root = `zip:file://${folder}/in%201.zip!/`;
  expect([folderOf(entry), fileNameOf(entry)]).toEqual([root, `${root}a%20%231.txt`]);
  expect(await textOf(await files.find(fileNameOf(entry)))).toBe('zipped');
  expect(fileNameOf(await files.find(`${folder}/in 1.zip`))).toBe(`${folder}/in 1.zip`);
});

test('files in archives can be read but not changed', async () => {
  const folder = scratch({ 'in.zip': await zipOf({ 'sub/a.txt': 'zipped' }), 'b.txt.gz': gzipSync('gzipped') });
  const files = new FileSystem();
  const entry = await files.find(`zip:file://${folder}/in.zip!/sub/a.txt`);
  expect(await textOf(entry)).toBe('zipped');
  expect([await files.canRead(entry), await files.canWrite(entry)]).toEqual([true, false]);
  const [unzipped] = await files.list(await files.find(`gz:${folder}/b.txt.gz`));
  expect([unzipped.baseName, await textOf(unzipped)]).toEqual(['b.txt', 'gzipped']);

  await expect(files.remove(entry.path)).rejects.toThrow('can only be read');
  await expect(files.move(entry.path, `${folder}/a.txt`)).rejects.toThrow('can only be read');
  expect(() => files.resolve(entry.path)).toThrow('The file system "zip:"');
  expect(readdirSync(folder)).toEqual(['b.txt.gz', 'in.zip']);
});

test('ram: files are shared by the runs of a process', async () => {
  const files = new FileSystem();
  await files.write(files.resolve('ram:///shared/a.txt'), 'kept', { createFolder: true });
  expect(await textOf(await new FileSystem().find('ram:shared/a.txt'))).toBe('kept');
});

test('a provider is all that a new scheme needs', async () => {
  const local = scratch({ 'in.zip': await zipOf({ 'a.txt': 'one', 'b.txt': 'two' }) });
  const remote = scratch();
  expect(() => new FileSystem().resolve('remote://host/in')).toThrow('The file system "remote:"');

  const files = new FileSystem({ remote: remoteProvider(remote) });
  const target = joinPath(files.resolve('remote://host/in'), 'in.zip');
  await files.move(path.join(local, 'in.zip'), target, { createFolder: true });
  expect([readdirSync(local), readdirSync(path.join(remote, 'in'))]).toEqual([[], ['in.zip']]);

  const entries = requireListed(await files.listFiles([{ name: `zip:${target}!/` }]));
  expect(await Promise.all(entries.map(textOf))).toEqual(['one', 'two']);
  expect(() => files.localPath(target)).toThrow('The file system "remote:"');
});

test('confinement holds for an archive and for a local path too', async () => {
  onTestFinished(() => confinePaths());
  confinePaths((local) => {
    throw new Error(`${local} is outside.`);
  });
  const files = new FileSystem();
  await expect(files.find('zip:/data/in.zip!/a')).rejects.toThrow('/data/in.zip is outside.');
  expect(() => files.localPath('file:///data/a')).toThrow('/data/a is outside.');
});
