/** The places of some numbers, from the least number's to the greatest's. Equal ones keep their order. */
export function placesInOrder(numbers: Int32Array): Int32Array {
  // With its place as the low half of 64 bits, a number sorts natively.
  const pairs = new BigInt64Array(numbers.length);
  const halves = new Int32Array(pairs.buffer);
  for (let at = 0; at < numbers.length; at++) {
    halves[2 * at] = at;
    halves[2 * at + 1] = numbers[at];
  }
  pairs.sort();
  const places = new Int32Array(numbers.length);
  for (let i = 0; i < places.length; i++) places[i] = halves[2 * i];
  return places;
}
