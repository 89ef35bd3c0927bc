package render

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/change"
)

// leaf is one line of a tree before folding: something that happens to one instance.
type leaf struct {
	at     addr.Instance
	action change.Action
	note   string
}

// branch is a line of a tree, for all the instances of a block or a module call that are alike.
type branch struct {
	name   string
	keys   []addr.Key
	action change.Action
	note   string
	below  []*branch
}

// grow arranges leaves, sorted by address, under their modules, from the given depth on.
func grow(leaves []leaf, depth int) []*branch {
	var branches []*branch
	alike := map[string]*branch{}
	add := func(b *branch, key addr.Key) {
		likeness := b.likeness()
		if alike[likeness] == nil {
			alike[likeness] = b
			branches = append(branches, b)
		}
		alike[likeness].keys = append(alike[likeness].keys, key)
	}
	for len(leaves) > 0 {
		first, steps := leaves[0], leaves[0].at.Module.Steps()
		if len(steps) == depth {
			add(&branch{name: first.at.Local.String(), action: first.action, note: first.note}, first.at.Key)
			leaves = leaves[1:]
			continue
		}
		module, n := addr.ModuleOf(steps[:depth+1]), 1
		for n < len(leaves) && module.Contains(leaves[n].at.Module) {
			n++
		}
		add(&branch{name: "module." + steps[depth].Name, below: grow(leaves[:n], depth+1)}, steps[depth].Key)
		leaves = leaves[n:]
	}
	return branches
}

// likeness is equal for the branches that differ only in their own keys.
func (b *branch) likeness() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s %d %q", b.name, b.action, b.note)
	for _, child := range b.below {
		fmt.Fprintf(&text, "(%s %s)", child.likeness(), child.keys)
	}
	return text.String()
}

// treeOf sorts leaves, and arranges them.
func treeOf(leaves []leaf) []*branch {
	slices.SortStableFunc(leaves, func(a, b leaf) int { return a.at.Compare(b.at) })
	return grow(leaves, 0)
}

// sizeOf counts the branches of a tree.
func sizeOf(branches []*branch) int {
	n := len(branches)
	for _, b := range branches {
		n += sizeOf(b.below)
	}
	return n
}

// branches writes a tree, with at most so many keys or ranges of keys on a line.
func (p printer) branches(branches []*branch, margin string, mostKeys int) {
	for i, b := range branches {
		fork, stem := "├─", "│  "
		if i == len(branches)-1 {
			fork, stem = "└─", "   "
		}
		name := CleanLine(b.name + keyList(b.keys, mostKeys))
		if len(b.keys) > 1 {
			name += " ×" + strconv.Itoa(len(b.keys))
		}
		if b.below != nil {
			p.put(p.Dim(margin+fork), " ", p.Bold(name), "\n")
			p.branches(b.below, margin+stem, mostKeys)
			continue
		}
		p.put(p.Dim(margin+fork), " ", p.symbol(b.action), " ", name)
		// A cause is never cut short. If it does not fit, it goes below.
		indent := Cells(margin+fork) + len(" -/+ ")
		switch note := CleanLine(b.note); {
		case note == "":
		case p.Width == 0 || indent+Cells(name)+2+Cells(note) < p.Width:
			p.put("  ", p.Dim(note))
		default:
			for line := range strings.SplitSeq(p.Narrower(indent+2).Fold(note), "\n") {
				p.put("\n", p.Dim(margin+stem+"      "+line))
			}
		}
		p.put("\n")
	}
}

// keyList writes keys as in [0..4, 7] or ["a", "b", …].
func keyList(keys []addr.Key, most int) string {
	if len(keys) == 1 {
		return keys[0].String()
	}
	var parts []string
	for i := 0; i < len(keys); i++ {
		if len(parts) == most {
			return "[" + strings.Join(parts, ", ") + ", …]"
		}
		start := i
		for i+1 < len(keys) && keys[i].Kind() == addr.KeyInt && keys[i+1] == addr.IntKey(keys[i].Index()+1) {
			i++
		}
		part := strings.TrimSuffix(strings.TrimPrefix(keys[start].String(), "["), "]")
		if i > start {
			part += ".." + strconv.Itoa(keys[i].Index())
		}
		if part != "" {
			parts = append(parts, part)
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return "[" + strings.Join(parts, ", ") + "]"
}
