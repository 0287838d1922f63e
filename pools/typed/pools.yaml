# The exported constructors are in typed.go, so that they can take plain functions.
pools:
  - {name: Fixed, kind: fixed, handler: handler.run, constructor: newFixed}
  - {name: Cached, kind: cached, handler: handler.run, constructor: newCached}
  - {name: Single, kind: single, handler: handler.run, constructor: newSingle}
  - {name: Elastic, kind: elastic, handler: handler.run, constructor: newElastic}
  - {name: Scheduled, kind: scheduled, handler: handler.run, constructor: newScheduled}
  - {name: Priority, kind: fixed, handler: orderedHandler.run, order: orderedHandler.compare, constructor: newPriority}

  # Their rate and retry change nothing until an option sets them.
  - name: Keyed
    kind: fixed
    handler: keyedHandler.run
    key: keyedHandler.keyOf
    rate: unlimited
    retry: {attempts: 1}
    constructor: newKeyed
  - name: Batch
    kind: fixed
    handler: batchHandler.run
    batch: {size: 100, wait: 10ms}
    rate: unlimited
    retry: {attempts: 1}
    constructor: newBatch
