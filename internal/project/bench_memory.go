package project

import (
	"maps"
	"sync"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/plan"
	"github.com/tenon-iac/tenon/internal/state"
)

// Memory is a state that is kept in memory alone. It follows an apply result by
// result, and may be read from another goroutine meanwhile. The zero value is empty.
type Memory struct {
	mu      sync.Mutex
	current *state.State
	// imported holds the addresses whose objects came by an import, and not by a create.
	imported map[addr.Object]bool
}

// State is a snapshot of the state as it is now.
func (m *Memory) State() *state.State {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.current == nil {
		return state.New()
	}
	return m.current.Clone()
}

// Imported gives the addresses of the objects that were there before a trial imported them.
func (m *Memory) Imported() map[addr.Object]bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return maps.Clone(m.imported)
}

// noteImports takes the imports of a round that is about to be applied, and follows its moves.
func (m *Memory) noteImports(round *plan.Plan) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.imported == nil {
		m.imported = map[addr.Object]bool{}
	}
	for _, c := range round.Changes {
		if c.Import != nil || c.MovedFrom != nil && m.imported[c.MovedFrom.Current()] {
			m.imported[c.Addr] = true
		}
	}
}

// Begin implements state.Recorder. Nothing here outlasts a crash, so it keeps no intent.
func (m *Memory) Begin(intent state.Intent) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if intent.Operation == state.OpCreate {
		delete(m.imported, intent.Object)
	}
	return nil
}

// Finish implements state.Recorder. An apply commits before its first operation.
func (m *Memory) Finish(_ addr.Object, writes ...state.Write) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.current.Apply(writes...)
	return nil
}

// Commit implements state.Recorder.
func (m *Memory) Commit(s *state.State) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.current = s
	return nil
}
