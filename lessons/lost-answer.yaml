id: lost-answer
title: The bank said yes, and the till never heard it
question: >
  The deadline is on and every service is fast, but the network loses three answers in ten on their way back to
  the till, after the bank has committed. Is the deadline enough?
why: >
  The bank approved in time and cannot know that its answer was lost. Only the terminal knows, so it reverses
  every payment that it did not see approved, until the bank acknowledges that. Otherwise the money stays held
  until the hold expires, a week later.
cost: The sale is still lost, and each failed payment makes at least one more request and one more commit.

settings:
  preset: naive
  deadline: true
  idempotency: true

traffic:
  - { who: shops, rate: 5, from: 500ms, until: 10s, amountCents: 6000 }

timeline:
  - { at: 0s, set: { faults: { tpv-gateway: { lostReplyRate: 30% } } } }

show:
  shops.approvedShare: Payments approved
  shops.failed: Tills that heard nothing
  slots.abandonedMs: Work for callers who had left
  audit.orphanedHolds: Orphaned holds
  audit.orphanedHoldsCents: Orphaned

arms:
  - name: deadline-only
    role: broken
    label: Deadline only
    expect:
      shops.failed: { min: 4 }
      audit.orphanedHolds: { min: 4 }
      slots.abandonedMs: 0

  - name: reversals
    role: fixed
    label: Reversals
    settings:
      reversals: true
    expect:
      shops.failed: { min: 4 }
      shops.approved: { min: 20 }
      audit.findings: 0
