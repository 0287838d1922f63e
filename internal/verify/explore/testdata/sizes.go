package core

const (
	minRing                              = 2
	keptRing                             = 4
	crowdedRing                          = 4
	minSweep                             = 1
	Stride                               = 2
	MinWidth                             = 4
	NodeBytes                            = 0
	KeptNodes                            = 2
	blockSize                            = 1
	intakeSize                           = 2
	lockTries                            = 1
	pollsPerPark, pollsOfGet, fullBudget = 1, 1, 1
	shortestRest, longestRest            = 0, 0
	mostNotes                            = 3
	bundleSize                           = 2
	streakPerRound                       = 1
	CascadeStep                          = 1
)
