// Random records of a shop. Kettle's recorded outputs depend on the order in which the random numbers are drawn.

// prettier-ignore
const WORDS = [
  'urgent', 'gift wrap', 'call first', 'fragile', 'repeat order', 'leave at door',
  'São Paulo', 'München', '加急订单', '发票已开', 'n/a', 'bulk',
];
const STATUSES = ['NEW', 'PAID', 'PAID', 'SHIPPED', 'SHIPPED', 'SHIPPED', 'RETURNED', ''];
const REGIONS = ['north', 'south', 'east', 'west', '华东', '华南'];
const FIRST_DAY = Date.UTC(2021, 0, 1);
const FOUR_YEARS_IN_SECONDS = 4 * 365 * 86_400;

export const ORDER_HEADER =
  'order_id,customer_id,product,status,quantity,unit_price,discount,order_date,update_time,note';
export const CUSTOMER_HEADER = 'id,name,region,tier';

export class Shop {
  #state: number;

  constructor(
    seed: number,
    private readonly customers: number,
  ) {
    this.#state = seed * 2654435761 + 1;
  }

  /** A whole number from 0 up to, but not including, `bound`. */
  random(bound: number): number {
    this.#state = (Math.imul(this.#state, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.#state / 2 ** 32) * bound);
  }

  /** A line of CSV. One order in fifty has an unknown customer. */
  order(id: number): string {
    // Daylight saving skips the hour after 02:00, so no order falls in it.
    const time = new Date(FIRST_DAY + this.random(FOUR_YEARS_IN_SECONDS) * 1000).toISOString().replace('T02', 'T14');
    const day = time.slice(0, 10);
    const note = this.#note();
    const customer = 1 + this.random(this.customers * 1.02);
    const product = this.#product();
    const status = this.#pick(STATUSES);
    const quantity = 1 + this.random(20);
    const price = this.#money(200_000);
    const discount = this.random(5) ? this.#money(30) : '';
    return [id, customer, product, status, quantity, price, discount, day, `${day} ${time.slice(11, 19)}`, note].join();
  }

  /** A line of CSV. */
  customer(id: number): string {
    return `${id},Customer ${this.random(1e9).toString(36)},${this.#pick(REGIONS)},${1 + this.random(5)}`;
  }

  /** A JSON object with another inside. */
  event(id: number): string {
    return JSON.stringify({
      id,
      type: this.#pick(STATUSES),
      user: { id: this.random(this.customers), region: this.#pick(REGIONS) },
      amount: this.random(1e6) / 100,
      tags: [this.#word()],
    });
  }

  /** A JSON object with one to three order lines. */
  payload(id: number): string {
    const user = { name: this.#word(), tier: this.random(5) };
    const lines = Array.from({ length: 1 + this.random(3) }, () => ({
      sku: this.#product(),
      quantity: 1 + this.random(9),
    }));
    return JSON.stringify({ id, user, lines });
  }

  /** A cell of a wide table, whose columns repeat five kinds of value. */
  wideCell(column: number): string | number {
    switch (column % 5) {
      case 0:
        return this.random(1e6);
      case 1:
        return this.#word();
      case 2:
        return this.#money(1e6);
      case 3:
        return `2023-0${1 + this.random(9)}-1${this.random(10)}`;
      default:
        return this.random(3) ? '' : this.#word();
    }
  }

  #note(): string {
    switch (this.random(4)) {
      case 0:
        return '';
      case 1:
        return this.#word();
      case 2:
        return `${this.#word()} ${this.#word()} ${this.random(1e6)}`;
      default:
        return `"${this.#word()}, ${this.#word()}"`;
    }
  }

  #pick(values: string[]): string {
    return values[this.random(values.length)];
  }

  #word(): string {
    return this.#pick(WORDS);
  }

  #product(): string {
    return `SKU-${this.random(5000)}`;
  }

  #money(maxCents: number): string {
    return (this.random(maxCents) / 100).toFixed(2);
  }
}
