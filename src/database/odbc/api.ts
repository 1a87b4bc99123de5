// The functions and constants of ODBC 3 that samovar uses, as the driver manager exports them on 64-bit systems.
import koffi from 'koffi';

export type Handle = bigint;
/** Memory that is valid during the call, or the address of native memory. */
type Memory = ArrayBufferView | bigint | null;

export const enum Return {
  Success = 0,
  WithInfo = 1,
  NoData = 100,
}

export const enum HandleType {
  Environment = 1,
  Connection = 2,
  Statement = 3,
}

export interface Odbc {
  SQLAllocHandle(type: HandleType, parent: Handle | null, handle: BigUint64Array): Return;
  SQLFreeHandle(type: HandleType, handle: Handle): Return;
  SQLSetEnvAttr(environment: Handle, attribute: number, value: number, length: 0): Return;
  SQLSetConnectAttrW(connection: Handle, attribute: number, value: number, length: 0): Return;
  SQLSetStmtAttrW(statement: Handle, attribute: number, value: number | bigint, length: 0): Return;
  SQLDriverConnectW(...args: [Handle, null, text: string, length: number, null, 0, null, prompts: 0]): Return;
  SQLDisconnect(connection: Handle): Return;
  SQLGetInfoW(connection: Handle, kind: number, value: Memory, bytes: number, length: Memory): Return;
  SQLEndTran(type: HandleType, handle: Handle, completion: number): Return;
  SQLGetDiagRecW(...args: [HandleType, Handle, record: number, Memory, Memory, Memory, number, Memory]): Return;
  SQLPrepareW(statement: Handle, sql: string, length: number): Return;
  SQLExecute(statement: Handle): Return;
  SQLExecDirectW(statement: Handle, sql: string, length: number): Return;
  SQLBindParameter(...args: [Handle, ...number[], value: Memory, bytes: number, indicator: Memory]): Return;
  SQLRowCount(statement: Handle, count: BigInt64Array): Return;
  SQLNumResultCols(statement: Handle, count: Int16Array): Return;
  SQLDescribeColW(...args: [Handle, column: number, Memory, number, Memory, Memory, Memory, Memory, Memory]): Return;
  SQLColAttributeW(...args: [Handle, column: number, field: number, Memory, number, Memory, Memory]): Return;
  SQLBindCol(statement: Handle, column: number, type: number, value: Memory, bytes: number, length: Memory): Return;
  SQLFetch(statement: Handle): Return;
  SQLSetPos(statement: Handle, row: number, operation: 0, lock: 0): Return;
  SQLGetData(statement: Handle, column: number, type: number, value: Memory, bytes: number, length: Memory): Return;
  SQLMoreResults(statement: Handle): Return;
  SQLFreeStmt(statement: Handle, option: number): Return;
  SQLTablesW(statement: Handle, ...namesAndLengths: (string | number | null)[]): Return;
  SQLPrimaryKeysW(statement: Handle, ...namesAndLengths: (string | number | null)[]): Return;
  SQLProceduresW(statement: Handle, ...namesAndLengths: (string | number | null)[]): Return;
  SQLCancel(statement: Handle): Return;
}

const NAME = 'str16, int16';
const signatures: Record<keyof Odbc, string> = {
  SQLAllocHandle: 'int16, void *, void *',
  SQLFreeHandle: 'int16, void *',
  SQLSetEnvAttr: 'void *, int32, uint64, int32',
  SQLSetConnectAttrW: 'void *, int32, uint64, int32',
  SQLSetStmtAttrW: 'void *, int32, uint64, int32',
  SQLDriverConnectW: 'void *, void *, str16, int16, void *, int16, void *, uint16',
  SQLDisconnect: 'void *',
  SQLGetInfoW: 'void *, uint16, void *, int16, void *',
  SQLEndTran: 'int16, void *, int16',
  SQLGetDiagRecW: 'int16, void *, int16, void *, void *, void *, int16, void *',
  SQLPrepareW: 'void *, str16, int32',
  SQLExecute: 'void *',
  SQLExecDirectW: 'void *, str16, int32',
  SQLBindParameter: 'void *, uint16, int16, int16, int16, uint64, int16, void *, int64, void *',
  SQLRowCount: 'void *, void *',
  SQLNumResultCols: 'void *, void *',
  SQLDescribeColW: 'void *, uint16, void *, int16, void *, void *, void *, void *, void *',
  SQLColAttributeW: 'void *, uint16, uint16, void *, int16, void *, void *',
  SQLBindCol: 'void *, uint16, int16, void *, int64, void *',
  SQLFetch: 'void *',
  SQLSetPos: 'void *, uint64, uint16, uint16',
  SQLGetData: 'void *, uint16, int16, void *, int64, void *',
  SQLMoreResults: 'void *',
  SQLFreeStmt: 'void *, uint16',
  SQLTablesW: `void *, ${NAME}, ${NAME}, ${NAME}, ${NAME}`,
  SQLPrimaryKeysW: `void *, ${NAME}, ${NAME}, ${NAME}`,
  SQLProceduresW: `void *, ${NAME}, ${NAME}, ${NAME}`,
  SQLCancel: 'void *',
};

const managers: Partial<Record<NodeJS.Platform, string>> = { win32: 'odbc32.dll', darwin: 'libodbc.2.dylib' };

export function loadDriverManager(): Odbc {
  const file = process.env.SAMOVAR_ODBC_LIBRARY || (managers[process.platform] ?? 'libodbc.so.2');
  let library: ReturnType<typeof koffi.load>;
  try {
    library = koffi.load(file);
  } catch (cause) {
    const advice = 'Install unixODBC, or name its library in SAMOVAR_ODBC_LIBRARY.';
    throw new Error(`The ODBC driver manager ${file} could not be loaded. ${advice}`, { cause });
  }
  const functions = Object.entries(signatures).map(([name, types]) => [name, library.func(`int16 ${name}(${types})`)]);
  return Object.fromEntries(functions) as Odbc;
}

/** Memory that a driver may keep a pointer to between calls, which it may not do with a Buffer. */
export class NativeMemory {
  address = 0n;
  bytes = Buffer.alloc(0);

  /** Makes sure that it has this size. Its contents and its address may change. */
  reserve(size: number): void {
    if (size <= this.bytes.length) return;
    this.free();
    this.address = koffi.alloc('uint8', size) as bigint;
    this.bytes = Buffer.from(koffi.view(this.address, size));
  }

  free(): void {
    if (this.address) koffi.free(this.address);
    this.address = 0n;
    this.bytes = Buffer.alloc(0);
  }
}
