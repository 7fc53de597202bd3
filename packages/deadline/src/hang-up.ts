import { Cancellation, type CancelSignal } from './cancellation.ts';

/** The part of Node's `ServerResponse`, and so of Express's `res`, that reveals a hang-up. */
export interface ResponseLike {
  readonly destroyed: boolean;
  readonly writableFinished: boolean;
  on(event: 'close', listener: () => void): unknown;
}

/** Watches the response, because the request emits `close` as soon as its body has been read. */
export function hangUpOf(response: ResponseLike): CancelSignal {
  const hangUp = new Cancellation();
  const cancelIfUnanswered = (): void => {
    if (!response.writableFinished) hangUp.cancel();
  };
  if (response.destroyed) cancelIfUnanswered();
  else response.on('close', cancelIfUnanswered);
  return hangUp;
}
