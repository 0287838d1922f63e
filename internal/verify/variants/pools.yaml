# Between them these cover each kind, queue, admission order and handler shape.
x-sizes:
  - &fixed {kind: fixed, workers: 1, queue: 1}
  - &single {kind: single, queue: 1}
  - &elastic {kind: elastic, core: 1, max: 1, queue: 1}

pools:
  - {name: fixed, <<: *fixed, handler: full}
  - {name: single, <<: *single, handler: valueAndError}
  - {name: cached, kind: cached, handler: service.contextAndError}
  - {name: elastic, <<: *elastic, handler: contextAndValue}
  - {name: eager, <<: *elastic, admission: eager, handler: service.contextOnly}
  - {name: scheduled, kind: scheduled, workers: 1, handler: full}
  - {name: fixedByRank, <<: *fixed, order: byRank, handler: full}
  - {name: singleByRank, <<: *single, order: byRank, handler: bare}
  - {name: elasticByRank, <<: *elastic, order: byRank, handler: valueOnly}
  - {name: eagerByRank, <<: *elastic, admission: eager, order: byRank, handler: errorOnly}

  # These are not variants of the harness. They show what each queue does with tasks of a mebibyte.
  - {name: largeRing, <<: *fixed, handler: runLarge}
  - {name: largeByRank, <<: *fixed, order: largeTie, handler: runLarge}
  - {name: largeScheduled, kind: scheduled, workers: 1, handler: runLarge}
