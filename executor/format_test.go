package executor

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestStatsPrintMarshalAndLogAlike(t *testing.T) {
	s := Stats{Shutdown, true, 1, 18, 2, 3, 4, 13, 14, 15, 5, 6, 7, 8, 9, 10, 11, 12, 16, 17}
	assert.Equal(t, "state=shutdown paused=true workers=1 busy=18 active=2 largest=3 queued=4 blocked=13 max_workers=14 capacity=15 accepted=5 completed=6 failed=7 "+
		"rejected=8 discarded=9 canceled=10 returned=11 caller_ran=12 retried=16 late=17", s.String())
	text, err := json.Marshal(s)
	require.NoError(t, err)
	var log strings.Builder
	slog.New(slog.NewJSONHandler(&log, nil)).Info("pool", "stats", s)
	assert.Contains(t, log.String(), `"stats":`+string(text))
	var back Stats
	require.NoError(t, json.Unmarshal(text, &back))
	assert.Equal(t, s, back)
}

func TestErrors(t *testing.T) {
	text, err := json.Marshal([]error{ErrFull, ErrCanceled, &PanicError{Value: func() {}, Stack: []byte("here")}, &ConfigError{"Max", "is 0"}})
	require.NoError(t, err)
	assert.Regexp(t, `^\["executor: pool is full","executor: task canceled",\{"message":"executor: panic: 0x\w+","stack":"here"\},\{"field":"Max","problem":"is 0"\}\]$`, string(text))
	require.ErrorIs(t, ErrCanceled, context.Canceled)
	require.ErrorIs(t, &PanicError{Value: io.EOF}, io.EOF)
	assert.Equal(t, "Policy(9) State(-1)", Policy(9).String()+" "+State(-1).String())
}
