// Kettle's way to name a file. To code, a FileObject is a File with some more methods.
import path from 'node:path';
import { writeLocalFileInPlace } from '../../io/local-files.js';
import { baseNameOf, joinPath, pathFrom } from '../../io/file-system/names.js';
import { Sink, Source } from '../jdk/io/byte-streams.js';
import type { File } from '../jdk/io/file.js';
import { validText } from '../jdk/io/text-streams.js';
import { defineClass } from '../jdk/types.js';
import { FileObject } from './file-object.js';

class FileName {
  constructor(readonly file: FileObject) {}

  toString(): string {
    return this.file.toString();
  }
}

declare module '../jdk/signatures.js' {
  interface Held {
    FileObject: FileObject;
    FileName: FileName;
  }
}

const inVfs = (name: string): string[] => [`org.apache.commons.vfs2.${name}`, `org.apache.commons.vfs.${name}`];

function outputTo(file: File, appends = false): Sink {
  file.prepared();
  return Sink.open(file, appends);
}

defineClass(
  'FileName',
  inVfs('FileName'),
  { heldBy: FileName },
  {
    'String getBaseName()': ({ file }) => baseNameOf(file.path),
    'String getExtension()': ({ file }) => path.extname(file.path).slice(1),
    'String getPath|getPathDecoded()': ({ file }) => file.path,
    'String getURI|getFriendlyURI()': String,
  },
);

defineClass(
  'FileObject',
  [...inVfs('FileObject'), ...inVfs('FileContent')],
  { parents: ['File'], heldBy: FileObject, hasEffects: true },
  {
    'FileName getName()': (self) => new FileName(self),
    'FileObject getParent()': (self) => new FileObject(path.dirname(self.path)),
    'FileObject[] getChildren()': (self) =>
      self.children?.map((name) => new FileObject(joinPath(self.path, name))) ?? null,
    'FileObject resolveFile(String)': (self, name) => new FileObject(pathFrom(self.path, name)),
    'boolean isFolder()': (self) => self.stats?.isFolder ?? false,
    'void createFile()': (self) => self.stats ?? writeLocalFileInPlace(self.prepared(), ''),
    'void createFolder()': (self) => self.makeFolder(),
    'void moveTo(FileObject)': (self, target) => self.moveTo(target),
    'FileObject getContent()': (self) => self,
    'long getSize()': (self) => self.stats?.size ?? 0,
    'long getLastModifiedTime()': (self) => self.stats?.modified ?? 0,
    'InputStream getInputStream()': (self) => Source.open(self),
    'OutputStream getOutputStream(boolean=)': outputTo,
    'void close()': () => undefined,
  },
);

defineClass(
  'KettleVFS',
  'org.pentaho.di.core.vfs.KettleVFS',
  { hasEffects: true },
  {
    'static FileObject getFileObject(String,Object=)': (name) => new FileObject(name),
    'static boolean fileExists(String,Object=)': (name) => new FileObject(name).stats !== undefined,
    'static String getFilename(FileObject)': (file) => file.path,
    'static String getTextFileContent(String,String)': (name, charset) =>
      validText(new FileObject(name).read(), charset),
    'static InputStream getInputStream(String,Object=)': (name) => Source.open(new FileObject(name)),
    'static InputStream getInputStream(FileObject)': (file) => Source.open(file),
    'static OutputStream getOutputStream(String,boolean)': (name, appends) => outputTo(new FileObject(name), appends),
    'static OutputStream getOutputStream(FileObject,boolean)': outputTo,
  },
);
