pools:
  - name: Renderer
    kind: fixed
    handler: Server.render
    workers: 8
    queue: 256
    key: tenantOf     # tenants take turns
    per_key: 6        # no tenant has all the workers
    per_key_queue: 32 # or all of the queue
    shed: true        # a job that would miss its deadline is refused at once
    timings: true
