/** The payment protocol in plain terms, with no concurrency, for the real bank to be compared with. */
export class PaymentModel {
  #payments = new Map();
  #isBlocked = false;

  constructor(balance) {
    this.balance = balance;
  }

  get money() {
    const live = [...this.#payments.values()].filter(({ hold }) => hold === 'held');
    return { balance: this.balance, held: live.reduce((sum, { amount }) => sum + amount, 0) };
  }

  /** What the terminal is told: a status, or the HTTP status of a problem. */
  status(key) {
    const { row, hold, hasLapsed } = this.#payments.get(key) ?? {};
    if (!row) return 404;
    if (row === 'started') return 409;
    if (hold === 'captured') return 'captured';
    return row === 'approved' && hasLapsed ? 'expired' : row;
  }

  pay(key, amount, fault) {
    if (this.#payments.has(key)) return this.status(key);
    const payment = { row: 'declined', amount };
    this.#payments.set(key, payment);
    if (this.#isBlocked || fault === 'no verdict') return 'declined';

    if (fault !== 'hold not sent')
      payment.hold = amount <= this.balance - this.money.held ? 'held' : 'refused';
    if (fault === 'crash after hold') payment.row = 'started';
    else if (fault !== 'none') payment.owesRelease = true;
    else if (payment.hold === 'held') payment.row = 'approved';
    return payment.row === 'started' ? 500 : payment.row;
  }

  reverse(key) {
    const payment = this.#payments.get(key);
    if (!payment) this.#payments.set(key, { row: 'reversed' });
    else if (['started', 'approved'].includes(payment.row)) {
      Object.assign(payment, { row: 'reversed', owesRelease: true });
    }
    return 202;
  }

  capture(key) {
    const payment = this.#payments.get(key);
    if (!payment) return 404;
    if (payment.row !== 'approved' || payment.hold !== 'held') return 409;
    payment.hold = payment.hasLapsed ? 'expired' : 'captured';
    if (payment.hasLapsed) return 409;
    this.balance -= payment.amount;
    return 'captured';
  }

  lapse(key) {
    const payment = this.#payments.get(key);
    if (payment?.hold === 'held') payment.hasLapsed = true;
  }

  setBlocked(isBlocked) {
    this.#isBlocked = isBlocked;
  }

  sweep() {
    for (const payment of this.#payments.values()) {
      if (payment.row === 'started') Object.assign(payment, { row: 'declined', owesRelease: true });
      if (payment.owesRelease && payment.hold === 'held') payment.hold = 'released';
    }
  }

  expire() {
    for (const payment of this.#payments.values()) {
      if (payment.hasLapsed && payment.hold === 'held') payment.hold = 'expired';
    }
  }
}
