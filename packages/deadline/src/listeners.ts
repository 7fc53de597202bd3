/**
 * Calls each listener once, except those removed before their turn. As with an `EventTarget`, one that throws
 * becomes an uncaught exception and the rest are still called: they may be holding slots or connections.
 */
export function drain(listeners: Set<() => void>): void {
  for (const listener of listeners) {
    listeners.delete(listener);
    try {
      listener();
    } catch (error) {
      queueMicrotask(() => {
        throw error;
      });
    }
  }
}
