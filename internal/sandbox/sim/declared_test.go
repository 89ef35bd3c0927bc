package sim

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

func TestPatternsMatchAsRegularExpressionsDo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(letters string) string {
		text := make([]byte, random.IntN(6))
		for i := range text {
			text[i] = letters[random.IntN(len(letters))]
		}
		return string(text)
	}
	for range 5000 {
		pattern, text := draw("aAb/**"), draw("aAb/")
		want := regexp.MustCompile("(?i)^" + strings.ReplaceAll(pattern, "*", ".*") + "$").MatchString(text)
		if got := Pattern(pattern).Matches(text); got != want {
			t.Fatalf("%q matches %q: %v, want %v", pattern, text, got, want)
		}
	}
}

func TestADeclarationLastsUntilItIsTakenBack(t *testing.T) {
	var w World
	w.Declare("first", &Configuration{Writes: []Pattern{"rg-hub"}})
	both := w.Declare("second", &Configuration{Writes: []Pattern{"ci@*.example.com"}})
	if !both.Writes("RG-Hub") || !both.Writes("ci@shop.example.com") {
		t.Error("the configurations of two commands are not joined")
	}
	if both.MayName("rg-*", "rg-hub") || !both.MayName("rg-*", "rg-ant") || !both.MayName("rg-hub", "rg-hub") {
		t.Error("a made-up name must differ from those that are written out, and only from those")
	}
	if w.Declare("first", nil).Writes("rg-hub") {
		t.Error("a command that has ended still counts")
	}
}
