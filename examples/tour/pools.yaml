pools:
  - {name: Parser, kind: fixed, handler: parse, workers: 2, queue: 16, conformance: true}
  - {name: Pager, kind: single, handler: page, order: bySeverity, queue: 16}
