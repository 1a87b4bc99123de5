/** The digit that Luhn's formula puts after some digits. */
export function luhnDigit(digits: string): number {
  let sum = 0;
  for (let i = digits.length - 1, doubles = true; i >= 0; i--, doubles = !doubles) {
    const digit = (digits.charCodeAt(i) - 48) * (doubles ? 2 : 1);
    sum += digit > 9 ? digit - 9 : digit;
  }
  return (10 - (sum % 10)) % 10;
}

export const passesLuhn = (text: string): boolean =>
  /^\d+$/.test(text) && luhnDigit(text.slice(0, -1)) === Number(text.at(-1));
