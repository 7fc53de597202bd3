import type { Page } from '@bcps/contracts';

export interface PageRequest {
  limit: number;
  after?: string | undefined;
}

export interface Positioned<Item> {
  position: number;
  item: Item;
}

/** The values for `position > $1 … LIMIT $2`. One row too many shows whether there is another page. */
export const boundsOf = ({ after = '0', limit }: PageRequest): [string, number] => [after, limit + 1];

export function pageFrom<Item>(rows: Positioned<Item>[], { limit }: PageRequest): Page<Item> {
  return {
    items: rows.slice(0, limit).map(({ item }) => item),
    next: rows.length > limit ? String(rows[limit - 1]?.position) : null,
  };
}
