package engine_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestTheGraphHasOnlyTheNearestDependencies(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 3))
		names := random.Perm(9) // so that the order of names says nothing of depth
		address := func(i int) string { return fmt.Sprint("fake_thing.t", names[i]) }
		var files string
		var behind [9]uint // as sets of bits
		nearest := map[string][]string{}
		for i := range names {
			var direct []string
			var further uint
			for j := range i {
				if random.IntN(3) == 0 {
					direct = append(direct, address(j))
					behind[i] |= 1<<j | behind[j]
					further |= behind[j]
				}
			}
			for j := range i {
				if behind[i]&^further&(1<<j) != 0 {
					nearest[address(i)] = append(nearest[address(i)], address(j))
				}
			}
			files += thing(fmt.Sprint("t", names[i]), "depends_on = ["+strings.Join(direct, ", ")+"]")
		}
		w := newWorld(t)
		graph, diags := w.engine(files).Graph(t.Context())
		w.must(diags)
		want(t, "blocks", len(graph), len(names))
		for block, got := range graph {
			want(t, fmt.Sprint("seed ", seed, ", ", block), fmt.Sprint(got), fmt.Sprint(slices.Sorted(slices.Values(nearest[block.String()]))))
		}
	}
}
