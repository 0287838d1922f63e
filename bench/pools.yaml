x-blocking: &blocking {kind: fixed, when_full: block}

pools:
  - {name: typedPool, <<: *blocking, handler: mark}
  - {name: resultPool, <<: *blocking, handler: double}
  - {name: servicePool, <<: *blocking, handler: service.answer}
  - {name: forkPool, <<: *blocking, handler: forkingTree.visit}
  - {name: joinPool, <<: *blocking, handler: joiningTree.visit}
  - {name: largePool, <<: *blocking, handler: markLarge}
  - {name: indirectPool, <<: *blocking, handler: work.do}
  - {name: linePool, <<: *blocking, handler: countWords}
  - {name: priorityPool, <<: *blocking, handler: runRanked, order: byRank}
  - {name: timerPool, kind: scheduled, handler: fire}
  - {name: newKeysPool, <<: *blocking, handler: mark, key: ownKey}
  - {name: fewKeysPool, <<: *blocking, handler: mark, key: oneOfFewKeys}
  - {name: keyedPool, <<: *blocking, handler: keyedWork.run, key: keyedWork.key}
  - {name: retryPool, <<: *blocking, handler: failures.markAtSecondTry, retry: {attempts: 2}}
  - {name: ratePool, <<: *blocking, handler: work.do, rate: unlimited}
  - {name: batchPool, <<: *blocking, handler: markBatch, batch: {size: 100, wait: 10ms}}
