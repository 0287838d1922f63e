package sizes

const (
	Segment      = 4
	SegmentBytes = 1 << 10
	LongBacklog  = 8
	ShortQueue   = 4
	MinNode      = 4
	MaxNode      = 4
	NodeBytes    = 0
	Block        = 1
	CascadeStep  = 1
	Intake       = 2
	BulkStep     = 2
	Notes        = 3
	Streak       = 2
)

const ChecksUnlocks = true
