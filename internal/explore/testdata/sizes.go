package core

const (
	minRing     = 2
	keptRing    = 4
	crowdedRing = 4
	minSweep    = 1
	Stride      = 2
	MinWidth    = 4
	NodeBytes   = 0
	KeptNodes   = 2
	CascadeStep = 1
)
