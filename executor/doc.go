// Package executor holds the names that every poolgen pool shares: states,
// errors, overload policies, statistics, futures, timers and groups.
//
// The pools themselves are in package pools, or in the files that poolgen
// generates from a pools.yaml.
package executor
