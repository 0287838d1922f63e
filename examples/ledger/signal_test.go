//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// asProgram is the variable that makes the test binary act as the ledger, so that it has the race detector too.
const asProgram = "LEDGER_TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
		return
	}
	m.Run()
}

// terminateUnderLoad sends events as fast as the program takes them, before the signal and after it.
func terminateUnderLoad(t *testing.T, path, grace string) (accepted int, handedBack []event) {
	t.Helper()
	// The pipe, the queue and the batches hold fewer than this, so by then many have been written.
	const signalAt = 3000
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-file", path, "-grace", grace)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), asProgram+"=1"), &stdout, &stderr
	stdin, err := cmd.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	encoder := json.NewEncoder(stdin)
	// The indent is so that even a large pipe holds few events.
	encoder.SetIndent("", strings.Repeat(" ", 100))
	for id := int64(0); encoder.Encode(eventOf(id)) == nil; id++ { // the pipe breaks when the program ends
		if id == signalAt {
			require.NoError(t, cmd.Process.Signal(syscall.SIGTERM))
		}
	}
	err = cmd.Wait()
	require.NoError(t, err, stderr.String())

	_, err = fmt.Sscanf(stderr.String(), "accepted %d events", &accepted)
	require.NoError(t, err, stderr.String())
	for decoder := json.NewDecoder(&stdout); decoder.More(); {
		var e event
		require.NoError(t, decoder.Decode(&e))
		handedBack = append(handedBack, e)
	}
	return accepted, handedBack
}

func TestSIGTERMUnderLoadLosesNothing(t *testing.T) {
	for _, grace := range []string{"0s", "20ms", "1h"} {
		t.Run("grace "+grace, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "ledger.db")
			accepted, handedBack := terminateUnderLoad(t, path, grace)
			written, dead := requireAccountedFor(t, path, accepted, handedBack)
			t.Logf("%d accepted: %d written, %d dead-lettered, %d handed back", accepted, len(written), len(dead), len(handedBack))
			assert.NotEmpty(t, written)
			if grace == "1h" {
				assert.NotEmpty(t, dead)
				assert.Empty(t, handedBack)
			}
		})
	}
}
