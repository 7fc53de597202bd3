# A card payment at a running BCPS Bank.
setup:
  account:
    url: http://127.0.0.1:4704/accounts
    body: { holder: Ana, balanceCents: 1000000 }
  card:
    url: http://127.0.0.1:4702/cards
    body: { accountId: '${account.id}' }

request:
  url: http://127.0.0.1:4701/payments
  body: { terminalId: probe, cardId: '${card.id}', amountCents: 6000 }
changedBody: { terminalId: probe, cardId: '${card.id}', amountCents: 12000 }

# Each payment holds 60 €.
effects:
  url: http://127.0.0.1:4704/accounts/${account.id}
  field: heldCents
  step: 6000
