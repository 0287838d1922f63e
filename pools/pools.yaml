pools:
  - {name: FixedPool, kind: fixed, handler: run}
  - {name: CachedPool, kind: cached, handler: run}
  - {name: SinglePool, kind: single, handler: run}
  - {name: ScheduledPool, kind: scheduled, handler: run}
  - {name: ElasticPool, kind: elastic, handler: run}
