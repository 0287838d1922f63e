pools: [{name: Squarer, kind: fixed, handler: square, workers: 2, queue: 8, conformance: true}]
