package kinds

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRatesAreWrittenInTheShortestWholeUnit(t *testing.T) {
	for text, want := range map[string]string{
		"50/s": "50/s", "600/m": "10/s", "1000/h": "1000/h", "0.5/s": "30/m", "1_000 / S": "1000/s", "0.0001/s": "0.0001/s", "Unlimited": "unlimited",
	} {
		value, err := Frequency.Parse(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, Frequency.Format(value), text)
	}
}

func TestARateReadsBackExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		for _, perSecond := range []float64{MinRate * math.Pow(MaxRate/MinRate, random.Float64()), float64(1+random.IntN(1e6)) / 3600} {
			value, err := Frequency.Parse(Frequency.Format(Value{PerSecond: perSecond}))
			require.NoError(t, err)
			require.Equal(t, Value{PerSecond: perSecond}, value)
		}
	}
}

func TestWhatIsNotARate(t *testing.T) {
	for want, texts := range map[string][]string{
		"has no unit":                {"50", "0.5"},
		"would start nothing":        {"0", "0/s", "0.0/h"},
		"is above the limit":         {strings.Repeat("9", 400) + "/s"},
		"is not unlimited or a rate": {"-1/s", "NaN/s", "inf/s", "1e3/s", "1,5/s", "010/s", "5/ms", "5/", "/s", "5/s/s", "5s"},
	} {
		for _, text := range texts {
			_, err := Frequency.Parse(text)
			assert.ErrorContains(t, err, want, text)
		}
	}
}
