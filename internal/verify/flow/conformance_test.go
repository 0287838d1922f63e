package flow

import (
	"log/slog"
	"testing"

	"github.com/poolgen/poolgen/internal/verify/harness"
)

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	m.Run()
}

func TestConformance(t *testing.T) {
	for _, v := range All {
		t.Run(v.Name, func(t *testing.T) { harness.Run(t, v) })
	}
}
