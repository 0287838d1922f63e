# The exported constructors are in typed.go, so that they can take plain functions.
pools:
  - {name: Fixed, kind: fixed, handler: handler.run, constructor: newFixed}
  - {name: Cached, kind: cached, handler: handler.run, constructor: newCached}
  - {name: Single, kind: single, handler: handler.run, constructor: newSingle}
  - {name: Elastic, kind: elastic, handler: handler.run, constructor: newElastic}
  - {name: Scheduled, kind: scheduled, handler: handler.run, constructor: newScheduled}
  - {name: Priority, kind: fixed, handler: orderedHandler.run, order: orderedHandler.compare, constructor: newPriority}
