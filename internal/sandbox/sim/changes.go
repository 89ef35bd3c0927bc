package sim

// Written lists the keys that have been written since the last commit, each once
// and in order, with the value that it had before: nil if it had none.
func (tx *Tx) Written() []Entry {
	var before []Entry
	seen := map[string]bool{}
	for _, e := range tx.undo {
		if !seen[e.Key] {
			seen[e.Key] = true
			before = append(before, e)
		}
	}
	return before
}
