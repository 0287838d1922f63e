package harness

import (
	"encoding/json"
	"reflect"
	"runtime"
	"time"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/kinds"
)

// apply gives the pool settings that are written as a flag.
func (e *env) apply(text string) error {
	var settings executor.Settings
	e.NoError(settings.Set(text))
	return e.Apply(settings)
}

// maxKey returns the key that limits how many tasks run at once.
func (e *env) maxKey() string {
	e.applies(!e.is(Single), "a single pool has exactly one worker")
	if e.is(Fixed, Scheduled) {
		return "workers"
	}
	return "max"
}

var settingsRows = []row{
	// Settings has the kind's keys and no others, and a pool accepts its own after a trip through JSON.
	{"SET-1", func(e *env) {
		e.without(e.v.Flow...)
		e.tight(keepAlive(7 * ms))
		const common = "keep_alive=7ms,core_timeout=false,when_full=abort,timings=false,timeout=0s"
		const waits = ",max_wait=0s,shed=false"
		want := map[Kind]string{
			Fixed:   "workers=1,queue=1," + common + waits,
			Cached:  "max=1,keep_alive=7ms,when_full=abort,timings=false,timeout=0s",
			Single:  "queue=1," + common + waits,
			Elastic: "core=1,max=1,queue=1," + common + waits,
			Eager:   "core=1,max=1,queue=1," + common + waits,
			Scheduled: "workers=1,queue=1," + common +
				",run_delayed_after_shutdown=true,continue_periodic_after_shutdown=false,catch_up=false,stop_on_error=false",
		}[e.v.Kind]
		e.Equal(want, e.Settings().String())
		text, err := json.Marshal(e.Settings())
		e.NoError(err)
		var decoded executor.Settings
		e.NoError(json.Unmarshal(text, &decoded))
		e.NoError(e.apply("keep_alive=1h,timings=true"))
		e.NoError(e.Apply(decoded))
		e.Equal(want, e.Settings().String())
	}},
	// Apply changes the fields that are set, and leaves the others and the hooks.
	{"SET-2", func(e *env) {
		e.tight()
		want := e.Config()
		e.NoError(e.Apply(executor.Settings{}))
		e.Equal(want, e.Config())
		e.NoError(e.apply("keep_alive=30s,when_full=block"))
		want.KeepAlive, want.WhenFull = 30*time.Second, executor.Block
		e.Equal(want, e.Config())
		e.execute(e.failing())
		e.Len(e.reported(), 1)
	}},
	// One bad value keeps the good ones from being applied.
	{"SET-3", func(e *env) {
		e.tight()
		before := e.Config()
		var fault *executor.ConfigError
		e.ErrorAs(e.apply("when_full=block,keep_alive=-1s"), &fault)
		e.Equal("keep_alive", fault.Field)
		e.Equal(before, e.Config())
	}},
	// Each key that the pool lacks is refused by name.
	{"SET-4", func(e *env) {
		e.tight()
		before := e.Config()
		for _, f := range kinds.Keyed {
			_, has := e.Settings().Lookup(f.Key)
			if has {
				continue
			}
			var fault *executor.ConfigError
			e.ErrorAs(e.apply("when_full=block,"+f.Key+"="+f.Type.Format(f.Default)), &fault)
			e.Equal(f.Key, fault.Field)
			e.Equal(before, e.Config())
		}
	}},
	// A new size takes effect at once, and cpus is GOMAXPROCS.
	{"SET-5", func(e *env) {
		key := e.maxKey()
		e.tight()
		e.block(1)
		text := key + "=2"
		if e.is(Elastic) {
			text += ",core=2"
		}
		e.NoError(e.apply(text))
		e.block(1)
		e.census(2, 2, 0)

		e.tight()
		e.NoError(e.apply(key + "=cpus"))
		e.Equal(runtime.GOMAXPROCS(0), e.Config().Max)
	}},
	// Each flag reaches the config field of its name.
	{"SET-6", func(e *env) {
		e.tight()
		for _, f := range e.v.shape().Keyed() {
			if f.Type != kinds.Bool {
				continue
			}
			for text, want := range map[string]bool{"on": true, "off": false} {
				e.NoError(e.apply(f.Key + "=" + text))
				e.Equal(want, reflect.ValueOf(e.Config()).FieldByName(f.Name).Bool(), f.Key)
			}
		}
	}},
	// Calls that overlap lose none of each other's changes.
	{"SET-7", func(e *env) {
		e.tight()
		changes := make([]executor.Settings, 3)
		for i, text := range []string{"keep_alive=1s", "when_full=discard", "timings=true"} {
			e.NoError(changes[i].Set(text))
		}
		want := e.Config()
		want.KeepAlive, want.WhenFull, want.Timings = time.Second, executor.Discard, true
		errs := make([]error, len(changes))
		together(len(changes), func(i int) { errs[i] = e.Apply(changes[i]) })
		e.Equal(make([]error, len(changes)), errs)
		e.Equal(want, e.Config())
	}},
}
