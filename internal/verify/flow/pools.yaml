# Each feature alone, and then together. With these values nothing binds, and each check sets what it needs.
x-parts:
  - &fixed {kind: fixed, workers: 1, queue: 1}
  - &single {kind: single, queue: 1}
  - &elastic {kind: elastic, core: 1, max: 1, queue: 1}
  - &eager {<<: *elastic, admission: eager}
  - &key {key: keyOf}
  - &rate {rate: unlimited}
  - &retry {retry: {attempts: 1}}
  - &batch {batch: {size: 1, wait: 0s}}

pools:
  - {name: keyed, <<: [*fixed, *key], handler: service.run}
  - {name: rated, <<: [*elastic, *rate], handler: service.run}
  - {name: retried, <<: [*fixed, *retry], handler: service.run}
  - {name: batched, <<: [*fixed, *batch], handler: service.runBatch}
  - {name: stateful, <<: *elastic, state: service.open, handler: state.run}

  - {name: cachedRetryState, kind: cached, <<: *retry, state: service.open, handler: state.run}
  - {name: scheduledState, kind: scheduled, workers: 1, state: service.open, handler: state.run}
  - {name: rankedRateRetry, <<: [*fixed, *rate, *retry], order: byRank, handler: service.run}
  - {name: rankedBatchRetry, <<: [*single, *batch, *retry], order: byRank, handler: service.runBatch}
  - {name: eagerKeyRateRetry, <<: [*eager, *key, *rate, *retry], handler: service.run}
  - {name: elasticBatchRateRetry, <<: [*elastic, *batch, *rate, *retry], handler: service.runBatch}
  - {name: everything, <<: [*fixed, *key, *rate, *retry, *batch], state: service.open, handler: state.runBatch}
