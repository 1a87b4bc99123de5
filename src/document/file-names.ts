/** Matches the name of a transformation's or a job's file. */
export const KETTLE_FILE = /\.(ktr|kjb)$/i;

/** What a file holds, as far as its name tells. */
export const kindOfFile = (name: string): 'job' | 'transformation' => (/\.kjb$/i.test(name) ? 'job' : 'transformation');
