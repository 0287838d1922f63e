// Package core is the part of a pool that does not need specializing:
// admission, worker accounting, parking, shutdown, and completing futures.
//
// It is exported only so that generated code can call it. Programs should not:
// it changes with the generator.
package core

// RunGoGenerateToUpdateThisFileV1 is named by every generated file. Its name
// changes whenever earlier output would no longer work with this package.
const RunGoGenerateToUpdateThisFileV1 = true
