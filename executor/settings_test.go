package executor

import (
	"encoding/json"
	"flag"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

func fromJSON(s *Settings, text string) error { return json.Unmarshal([]byte(text), s) }
func fromYAML(s *Settings, text string) error { return yaml.Unmarshal([]byte(text), s) }

func TestSettingsReadAndWriteTheSpellingsOfASpec(t *testing.T) {
	const (
		asFlag = "workers=cpus,max=8,queue=unbounded,keep_alive=30s,when_full=caller_runs,timings=true,catch_up=false"
		asJSON = `{"catch_up":false,"keep_alive":"30s","max":8,"queue":"unbounded","timings":true,"when_full":"caller_runs","workers":"cpus"}`
		asYAML = "catch_up: false\nkeep_alive: 30s\nmax: 8\nqueue: unbounded\ntimings: true\nwhen_full: caller_runs\nworkers: cpus\n"
		loose  = "{Workers: CPUs, <<: {max: '8'}, queue: Unbounded, keepAlive: 30 s, when-full: CallerRuns, timings: yes, catch_up: off}"
	)
	for text, read := range map[string]func(*Settings, string) error{asFlag: (*Settings).Set, asJSON: fromJSON, asYAML: fromYAML, loose: fromYAML} {
		var s Settings
		require.NoError(t, read(&s, text))
		assert.Equal(t, asFlag, s.String())
		written, err := json.Marshal(s)
		require.NoError(t, err)
		assert.JSONEq(t, asJSON, string(written))
		written, err = yaml.Marshal(s)
		require.NoError(t, err)
		assert.Equal(t, asYAML, string(written))
	}
}

func TestNestedKeysAreObjectsInAFileAndDottedInAFlag(t *testing.T) {
	const (
		asFlag = "rate=1000/h,retry.attempts=5,retry.max_backoff=1m0s,batch.size=2"
		asJSON = `{"batch":{"size":2},"rate":"1000/h","retry":{"attempts":5,"max_backoff":"1m0s"}}`
		asYAML = "batch:\n    size: 2\nrate: 1000/h\nretry:\n    attempts: 5\n    max_backoff: 1m0s\n"
		loose  = "{Retry: {MaxBackoff: 1m}, retry.attempts: 5, batch: {size: '2'}, rate: 1000 / H}"
	)
	for text, read := range map[string]func(*Settings, string) error{asFlag: (*Settings).Set, asJSON: fromJSON, asYAML: fromYAML, loose: fromYAML} {
		var s Settings
		require.NoError(t, read(&s, text))
		assert.Equal(t, asFlag, s.String())
		attempts, _ := s.Lookup("retry.attempts")
		assert.Equal(t, "5", attempts)
		written, err := json.Marshal(s)
		require.NoError(t, err)
		assert.JSONEq(t, asJSON, string(written))
		written, err = yaml.Marshal(s)
		require.NoError(t, err)
		assert.Equal(t, asYAML, string(written))
	}
}

func TestSettingsRefuseBadInputWhole(t *testing.T) {
	check := func(read func(*Settings, string) error, cases map[string]string) {
		for text, want := range cases {
			var s Settings
			require.NoError(t, fromJSON(&s, `{"core": 7}`))
			require.ErrorContains(t, read(&s, text), want, text)
			assert.Equal(t, "core=7", s.String(), text)
		}
	}
	inBoth := map[string]string{
		`{"core": 1, "wrokers": 2}`:                   `"wrokers" is not a setting; the keys are workers, core`,
		`{"name": "a"}`:                               `"name" is not a setting`,
		`{"when_full": "block", "whenFull": "block"}`: "when_full is given twice",
		`{"queue": 1, "queue": 1}`:                    "queue",
		`{"queue": null}`:                             "queue has no value",
		`{"queue": [1]}`:                              "queue must be one value",
		`{"queue": {"a": 1}}`:                         "queue must be one value",
		`{"queue": -1}`:                               `queue is "-1", which is not unbounded or a whole number`,
		`{"workers": 1.5}`:                            `workers is "1.5"`,
		`{"workers": 536870912}`:                      "above the limit of 536870911",
		`{"keep_alive": 30}`:                          `keep_alive is "30", which has no unit`,
		`{"timings": 1}`:                              `timings is "1", which is not true or false`,
		`{"when_full": "wait"}`:                       `when_full is "wait", which is not one of abort, block`,

		`{"rate": 50}`:                                    `rate is "50", which has no unit`,
		`{"retry": 5}`:                                    "retry has keys of its own; set retry.attempts, retry.backoff",
		`{"retry": [5]}`:                                  "retry has keys of its own",
		`{"retry": null}`:                                 "retry has keys of its own",
		`{"retry": {"tries": 5}}`:                         `"retry.tries" is not a setting`,
		`{"retry": {"attempts": {"a": 5}}}`:               "retry.attempts must be one value",
		`{"retry": {"attempts": 5, "attempts": 5}}`:       "attempts",
		`{"retry": {"attempts": 5}, "retry.attempts": 5}`: "retry.attempts is given twice",
		`{"retry": {"attempts": 5}, "Retry": {}}`:         "retry is given twice",
	}
	check(fromJSON, inBoth)
	check(fromYAML, inBoth)
	check(fromJSON, map[string]string{"[]": "must be a JSON object", `"core=1"`: "must be a JSON object"})
	check(fromYAML, map[string]string{"[]": "cannot unmarshal", "queue: 010": "leading zero", "~: 1": "is not a setting"})
	check((*Settings).Set, map[string]string{
		"core=1,wrokers=2": `"wrokers" is not a setting`,
		"core=1,core=2":    "core is given twice",
		"timings":          "timings has no value",
		"queue=1,024":      `"024" is not a setting`,
	})
}

func TestFlagsOverrideAFileButNotEachOther(t *testing.T) {
	var s Settings
	require.NoError(t, fromJSON(&s, `{"workers": 1, "queue": 2}`))
	file := s
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.Var(&s, "pool", "")
	require.NoError(t, flags.Parse([]string{"-pool", "workers=4", "-pool", "timings=on"}))
	assert.Equal(t, "workers=4,queue=2,timings=true", s.String())
	assert.Equal(t, "workers=1,queue=2", file.String(), "a copy is independent")
	assert.ErrorContains(t, flags.Parse([]string{"-pool", "workers=5"}), "workers is given twice")
}

func TestSettingsLookup(t *testing.T) {
	var s Settings
	require.NoError(t, s.Set(s.String()))
	require.NoError(t, fromJSON(&s, "null"))
	require.NoError(t, s.Set("queue=0"))
	value, isSet := s.Lookup("queue")
	assert.True(t, isSet)
	assert.Equal(t, "0", value)
	_, isSet = s.Lookup("workers")
	assert.False(t, isSet)
}
