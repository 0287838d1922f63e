package docs

import (
	"testing"
	"time"
	_ "time/tzdata" // The test must not need the system's zone files.

	"github.com/robfig/cron/v3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The manual states these facts about robfig/cron. In 2026, New York's clocks
// skip from 02:00 to 03:00 on 8 March, and go back from 02:00 to 01:00 on 1 November.
func TestCronSchedulesAtDaylightSavingChanges(t *testing.T) {
	const layout = "Jan 2 15:04 MST"
	newYork, err := time.LoadLocation("America/New_York")
	require.NoError(t, err)
	beforeSpring := time.Date(2026, time.March, 7, 0, 0, 0, 0, newYork)
	beforeAutumn := time.Date(2026, time.October, 31, 0, 0, 0, 0, newYork)

	for _, test := range []struct {
		name, spec string
		after      time.Time
		want       []string // as New York shows them
	}{
		{
			"a time in the skipped hour has no run that day", "CRON_TZ=America/New_York 30 2 * * *", beforeSpring.UTC(),
			[]string{"Mar 7 02:30 EST", "Mar 9 02:30 EDT"},
		},
		{
			"a time in the repeated hour runs twice", "CRON_TZ=America/New_York 30 1 * * *", beforeAutumn.UTC(),
			[]string{"Oct 31 01:30 EDT", "Nov 1 01:30 EDT", "Nov 1 01:30 EST", "Nov 2 01:30 EST"},
		},
		{
			"without CRON_TZ the zone is that of the time given", "30 2 * * *", beforeSpring,
			[]string{"Mar 7 02:30 EST", "Mar 9 02:30 EDT"},
		},
		{
			"UTC skips nothing", "CRON_TZ=UTC 30 7 * * *", beforeSpring,
			[]string{"Mar 7 02:30 EST", "Mar 8 03:30 EDT", "Mar 9 03:30 EDT"},
		},
		{
			"UTC repeats nothing", "CRON_TZ=UTC 30 5 * * *", beforeAutumn,
			[]string{"Oct 31 01:30 EDT", "Nov 1 01:30 EDT", "Nov 2 00:30 EST"},
		},
		{
			"@every counts elapsed time in spring", "CRON_TZ=America/New_York @every 24h", beforeSpring,
			[]string{"Mar 8 00:00 EST", "Mar 9 01:00 EDT"},
		},
		{
			"@every counts elapsed time in autumn", "CRON_TZ=America/New_York @every 24h", beforeAutumn,
			[]string{"Nov 1 00:00 EDT", "Nov 1 23:00 EST"},
		},
		{
			// Santiago's clocks skip from 00:00 to 01:00 on Sunday 6 September.
			"a skipped midnight runs Saturday's job on Sunday too", "CRON_TZ=America/Santiago 0 9 * * SAT",
			time.Date(2026, time.September, 4, 0, 0, 0, 0, time.UTC),
			[]string{"Sep 5 09:00 EDT", "Sep 6 08:00 EDT", "Sep 12 08:00 EDT"},
		},
		{
			// Lord Howe's clocks skip from 02:00 to 02:30 on 4 October, whose 09:00 is 3 October in New York.
			"a change of half an hour loses a later run that day", "CRON_TZ=Australia/Lord_Howe 0 9 * * *",
			time.Date(2026, time.October, 2, 0, 0, 0, 0, time.UTC),
			[]string{"Oct 2 18:30 EDT", "Oct 4 18:00 EDT"},
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			schedule, err := cron.ParseStandard(test.spec)
			require.NoError(t, err)
			var got []string
			next := test.after
			for range test.want {
				next = schedule.Next(next)
				got = append(got, next.In(newYork).Format(layout))
			}
			assert.Equal(t, test.want, got)
		})
	}
}
