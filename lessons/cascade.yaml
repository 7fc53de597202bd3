id: cascade
title: One slow service takes down a call that never uses it
question: >
  Black Friday. Shops send 5 payments a second, and Antifraude starts taking 8 s. Luis has lost his wallet.
  Blocking a card never touches Antifraude. Can he block his?
why: >
  Each payment keeps one of Tarjetas's 28 slots while it waits for Antifraude, so the slots fill and Luis
  queues behind payments whose terminals left long ago. A timeout gives the slot back.
cost: Payments still fail, only sooner. A timeout protects the rest of the service, not the slow call.

settings:
  preset: naive
  screening: { fallback: true }

traffic:
  - { who: shops, rate: 5, until: 22s }
  - { who: luis, does: block, at: 20s, count: 3 }

timeline:
  - { at: 1s, set: { faults: { antifraude: { latency: slow } } } }

# The broken bank would take another 20 s to work through its queue.
settle: 1s

show:
  shops.approvedShare: Payments approved
  luis.failed: Luis's blocks that failed, of 3
  luis.maxMs: Luis waited
  slots.peakBusy: Slots busy, of 28
  slots.abandonedMs: Work for callers who had left
  audit.orphanedHoldsCents: Orphaned

arms:
  - name: no-timeout
    role: broken
    label: No timeout
    expect:
      luis.failed: 3
      slots.peakBusy: 28
      slots.peakQueued: { min: 15 }
      audit.orphanedHoldsCents: { min: 1 }

  - name: timeout
    role: fixed
    label: 1 s timeout
    settings:
      screening: { timeout: 1s }
    expect:
      luis.blocked: 3
      luis.maxMs: { max: 499ms }
      slots.peakBusy: { max: 14 }
      shops.approvedShare: { max: 10% }
      audit.findings: 0
