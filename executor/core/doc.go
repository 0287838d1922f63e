// Package core is for generated code. Programs should not use it: it changes with the
// generator. They use package pools or pools/typed, or a pool of their own from a pools.yaml.
//
// It is the layer of a pool that knows the task and result types but gains nothing from
// being specialized: the ways to submit, running and finishing a task, groups and streams.
// Below it are the scheduler, in internal/sched, and the queues, in executor/queue.
package core

// RunGoGenerateToUpdateThisFileV2 is named by every generated file. Its name
// changes whenever earlier output would no longer work with this package.
const RunGoGenerateToUpdateThisFileV2 = true
