declare module 'snappyjs' {
  const snappy: {
    compress(bytes: Buffer): Buffer;
    uncompress(packed: Buffer, maxLength?: number): Buffer;
  };
  export default snappy;
}
