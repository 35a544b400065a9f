// Cuts a stream of bytes into records.

/** Gives a function that takes pieces, and returns how many bytes wait for their terminator. */
export function splitter(terminator: number, onRecord: (record: string) => void): (piece: Buffer) => number {
  let waiting: Buffer[] = [];
  let waitingBytes = 0;

  return (piece) => {
    let start = 0;
    for (let end; (end = piece.indexOf(terminator, start)) >= 0; start = end + 1) {
      const record = Buffer.concat([...waiting, piece.subarray(start, end)]).toString();
      waiting = [];
      waitingBytes = 0;
      onRecord(record);
    }
    if (start < piece.length) waiting.push(piece.subarray(start));
    return (waitingBytes += piece.length - start);
  };
}

export const NEWLINE = 10;
export const NUL = 0;
