/** An item's place in a queue. Keep it to leave early. */
export interface Place<Item> {
  readonly item: Item;
  ahead: Place<Item> | undefined;
  behind: Place<Item> | undefined;
}

/** First in, first out, and anyone can leave from the middle. Every operation takes constant time. */
export class Queue<Item> {
  #first: Place<Item> | undefined;
  #last: Place<Item> | undefined;
  #length = 0;

  get length(): number {
    return this.#length;
  }

  push(item: Item): Place<Item> {
    const place = { item, ahead: this.#last, behind: undefined };
    if (this.#last) this.#last.behind = place;
    else this.#first = place;
    this.#last = place;
    this.#length++;
    return place;
  }

  shift(): Item | undefined {
    const first = this.#first;
    if (first) this.remove(first);
    return first?.item;
  }

  /** The place must still be in this queue. */
  remove({ ahead, behind }: Place<Item>): void {
    if (ahead) ahead.behind = behind;
    else this.#first = behind;
    if (behind) behind.ahead = ahead;
    else this.#last = ahead;
    this.#length--;
  }
}
