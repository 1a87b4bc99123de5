const ATOM = String.raw`[^\s()<>@,;:'\\".[\]]+`;
const WORD = String.raw`(?:[^\s()<>@,;:\\".[\]]+|"[^"]*")`;
const userForm = new RegExp(String.raw`^\s*${WORD}(?:\.${WORD})*$`);
const domainForm = new RegExp(String.raw`^(?:${ATOM}\.)+[a-zA-Z]{2,}\s*$`);
const numericDomainForm = /^\[(\d{1,3})\.(\d{1,3})\.(\d{1,3})\.(\d{1,3})\]$/;

/** Whether an e-mail address is well formed, by the rules of the Apache Commons Validator in Kettle. */
export function isMailAddress(address: string): boolean {
  const at = address.lastIndexOf('@');
  if (at < 1 || /[^\t -~]/.test(address) || !userForm.test(address.slice(0, at))) return false;
  const domain = address.slice(at + 1);
  const numbers = numericDomainForm.exec(domain)?.slice(1);
  return numbers ? numbers.every((number) => Number(number) <= 255) : domainForm.test(domain);
}
