package kinds

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// UnlimitedWord stands for a rate of 0, which is no limit.
const UnlimitedWord = "unlimited"

// The range of a limited rate, in starts a second. The pool's clock counts whole nanoseconds.
const (
	MinRate = 1e-6
	MaxRate = 1e9
)

// rateUnits is what can follow the slash of a rate, the shortest first.
var rateUnits = []struct {
	name    string
	seconds float64
}{{"s", 1}, {"m", 60}, {"h", 3600}}

// decimal is compiled at its first use, as wholeNumber is.
var decimal = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(0|[1-9][0-9]*(_[0-9]{3})*)(\.[0-9]+)?$`)
})

var errNotARate = errors.New("is not " + UnlimitedWord + " or a rate such as 50/s, 600/m or 1000/h")

func parseRate(text string) (Value, error) {
	if Fold(text) == UnlimitedWord {
		return Value{}, nil
	}
	number, unitName, hasUnit := strings.Cut(strings.ToLower(text), "/")
	number = strings.TrimSpace(number)
	if !decimal().MatchString(number) {
		return Value{}, errNotARate
	}
	starts, err := strconv.ParseFloat(number, 64)
	switch {
	case err != nil:
		return Value{}, fmt.Errorf("is above the limit of %s", formatRate(MaxRate))
	case starts == 0:
		return Value{}, errors.New("would start nothing; write " + UnlimitedWord + " for no limit, or pause the pool to stop it")
	case !hasUnit:
		return Value{}, fmt.Errorf("has no unit; write %s/s for each second, %[1]s/m for each minute or %[1]s/h for each hour", Clip(number))
	}
	for _, unit := range rateUnits {
		if strings.TrimSpace(unitName) == unit.name {
			return Value{PerSecond: max(starts/unit.seconds, math.SmallestNonzeroFloat64)}, nil // 0 would be no limit
		}
	}
	return Value{}, errNotARate
}

// formatRate uses the shortest unit in which the rate is whole. Its text reads back as the same rate.
func formatRate(perSecond float64) string {
	if perSecond == 0 {
		return UnlimitedWord
	}
	for _, unit := range rateUnits {
		starts := math.Round(perSecond * unit.seconds)
		if starts/unit.seconds == perSecond {
			return strconv.FormatFloat(starts, 'f', -1, 64) + "/" + unit.name
		}
	}
	return strconv.FormatFloat(perSecond, 'f', -1, 64) + "/s"
}
