id: retry-storm
title: Retries keep an outage going after its cause has gone
question: >
  Antifraude can answer 12 calls a second, and gets 5. For three seconds it is slow, and then it is as fast as ever.
  Tarjetas retries whatever times out. When do payments work again?
why: >
  Never. Retries raise the load above Antifraude's capacity, so its queue grows, so every call times out and is
  retried: it works flat out on calls that nobody is waiting for. Two retrying layers multiply. Retry at one layer,
  within a budget, and pass the deadline on so that expired calls are dropped from the queue.
cost: Once the budget is spent, a payment fails at its first error, even if one more try would have worked.

settings:
  preset: naive
  screening:
    timeout: 400ms
    retry: { attempts: 4, strategy: regular, delay: 50ms, budget: false }
  faults: { antifraude: { capacity: { workers: 1, queue: 10000 } } }

traffic:
  - { who: before, rate: 5, from: 500ms, until: 3s }
  - { who: during, rate: 5, from: 3s, until: 12s }
  - { who: after, rate: 5, from: 12s, until: 20s }

timeline:
  - { at: 3s, set: { faults: { antifraude: { latency: 1s } } } }
  - { at: 6s, set: { faults: { antifraude: { latency: normal } } } }

show:
  before.approvedShare: Approved before the slow spell
  after.approvedShare: Approved from 6 s after it
  after.antifraudeLoad: Calls to Antifraude per payment by then
  antifraude.calls: Calls to Antifraude in all
  screening.budgetRefusals: Retries that the budget refused

arms:
  - name: three-retries
    role: broken
    label: 3 retries
    expect:
      after.approved: 0
      after.antifraudeLoad: { min: 3.6, max: 4.4 }
      screening.timeouts: { min: 250 }

  - name: two-layers
    role: broken
    label: 3 attempts, 2 layers
    settings:
      screening: { retry: { attempts: 3 } }
      forwarding: { retry: { attempts: 3, strategy: regular, delay: 50ms, budget: false, again: true } }
    expect:
      after.approved: 0
      after.antifraudeLoad: { min: 8, max: 10 }
      forwarding.retries: { min: 130 }

  - name: budget-and-deadline
    role: fixed
    label: Budget and deadline
    settings:
      deadline: true
      screening: { retry: { budget: { ratio: 0.2, perSecond: 1 } } }
    expect:
      after.approvedShare: { min: 95% }
      after.antifraudeLoad: { max: 1.2 }
      screening.budgetRefusals: { min: 1 }
      audit.findings: 0
