import { running } from '../host/context.js';
import { JavaException } from './objects.js';
import { defineClass, typeNamed } from './types.js';

/** The package and the superclass of each exception. */
const exceptions = {
  Throwable: ['java.lang', 'Serializable'],
  Error: ['java.lang', 'Throwable'],
  Exception: ['java.lang', 'Throwable'],
  RuntimeException: ['java.lang', 'Exception'],
  InterruptedException: ['java.lang', 'Exception'],
  ArithmeticException: ['java.lang', 'RuntimeException'],
  ClassCastException: ['java.lang', 'RuntimeException'],
  IllegalArgumentException: ['java.lang', 'RuntimeException'],
  IllegalStateException: ['java.lang', 'RuntimeException'],
  IndexOutOfBoundsException: ['java.lang', 'RuntimeException'],
  NegativeArraySizeException: ['java.lang', 'RuntimeException'],
  NullPointerException: ['java.lang', 'RuntimeException'],
  UnsupportedOperationException: ['java.lang', 'RuntimeException'],
  ArrayIndexOutOfBoundsException: ['java.lang', 'IndexOutOfBoundsException'],
  StringIndexOutOfBoundsException: ['java.lang', 'IndexOutOfBoundsException'],
  NumberFormatException: ['java.lang', 'IllegalArgumentException'],
  NoSuchElementException: ['java.util', 'RuntimeException'],
  PatternSyntaxException: ['java.util.regex', 'IllegalArgumentException'],
  DateTimeException: ['java.time', 'RuntimeException'],
  DateTimeParseException: ['java.time.format', 'DateTimeException'],
  UnsupportedTemporalTypeException: ['java.time.temporal', 'DateTimeException'],
  ZoneRulesException: ['java.time.zone', 'DateTimeException'],
  ParseException: ['java.text', 'Exception'],
  GeneralSecurityException: ['java.security', 'Exception'],
  NoSuchAlgorithmException: ['java.security', 'GeneralSecurityException'],
  InvalidKeyException: ['java.security', 'GeneralSecurityException'],
  InvalidKeySpecException: ['java.security.spec', 'GeneralSecurityException'],
  NoSuchPaddingException: ['javax.crypto', 'GeneralSecurityException'],
  BadPaddingException: ['javax.crypto', 'GeneralSecurityException'],
  IllegalBlockSizeException: ['javax.crypto', 'GeneralSecurityException'],
  SQLException: ['java.sql', 'Exception'],
  IOException: ['java.io', 'Exception'],
  FileNotFoundException: ['java.io', 'IOException'],
  UnsupportedEncodingException: ['java.io', 'IOException'],
  KettleException: ['org.pentaho.di.core.exception', 'Exception'],
  KettleStepException: ['org.pentaho.di.core.exception', 'KettleException'],
  KettleValueException: ['org.pentaho.di.core.exception', 'KettleException'],
  KettleDatabaseException: ['org.pentaho.di.core.exception', 'KettleException'],
};

for (const [id, [home, parent]] of Object.entries(exceptions)) {
  defineClass(
    id as 'Throwable',
    `${home}.${id}`,
    { parents: [parent] },
    {
      'new(String?=,Throwable?=)': (detail, cause) => new JavaException(typeNamed(id), detail, cause),
      'new(Throwable)': (cause) => new JavaException(typeNamed(id), cause.message, cause),
      'String getMessage|getLocalizedMessage()': (self) => self.detail,
      'Throwable getCause()': (self) => self.cause as JavaException | null,
      'void printStackTrace()': (self) => running.context.print(`${self.message}\n`),
    },
  );
}
