package core

const (
	minRing      = 2
	keptRing     = 4
	crowdedRing  = 4
	minSweep     = 1
	Stride       = 2
	CascadeStep  = 1
)
