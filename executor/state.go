package executor

import "fmt"

// State is how far a pool has come in its life. It only moves forward.
type State int

// The states, in order.
const (
	Running    State = iota // accepts tasks
	Shutdown                // refuses tasks, runs those queued
	Stop                    // refuses tasks, has handed back those queued
	Tidying                 // no worker is left; OnTerminated runs
	Terminated              // all is over
)

func (s State) String() string {
	return enumName(int(s), "State", "running", "shutdown", "stop", "tidying", "terminated")
}

// MarshalText returns the state's String.
func (s State) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (s *State) UnmarshalText(text []byte) error {
	for state := Running; state <= Terminated; state++ {
		if state.String() == string(text) {
			*s = state
			return nil
		}
	}
	return fmt.Errorf("executor: unknown state %q", text)
}

func enumName(value int, typeName string, names ...string) string {
	if value < 0 || value >= len(names) {
		return fmt.Sprintf("%s(%d)", typeName, value)
	}
	return names[value]
}
