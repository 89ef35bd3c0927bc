package engine

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/change"
	"github.com/tenon-iac/tenon/internal/plan"
)

// renewal is an object that the plan replaces, or may, with the texts by which
// other objects can name it.
type renewal struct {
	addr  addr.Instance
	node  *node
	names change.Names
	// sure is set if the object is certain to be lost, itself or with what it lies in.
	sure bool
	// likely is set if it is sure, or there is reason to expect it.
	likely bool
	// bare is set if nothing can be lost with it: it is a grant, a file, or a setting of another object.
	bare bool
	// renamed is set if the new object has another address. node is then the new one's.
	renamed bool
	// long are the texts that are built around its name, such as its ID.
	long []string
	// other are the texts that name it only for a block that takes them from it.
	other []string
	// unsettled are the known values that may be different once it is restored.
	unsettled []string
}

// shortestResult keeps flags and states from passing for values that identify an object.
const shortestResult = 10

// newRenewal describes the object that a change deletes, and that a node makes again.
func (w *walk) newRenewal(maker *node, o outcome) *renewal {
	c := o.change
	names := w.namesOf(c, c.Before)
	n := &renewal{addr: c.Addr.Instance, node: maker, names: names, sure: !c.Undecided || o.enclosed}
	n.likely = n.sure || o.likely
	n.bare = n.isSetting() || names.IsFile() || (&claims{walk: w}).before(c) != nil
	name := names.Name()
	for _, text := range slices.Concat([]string{names.ID}, inOrder(names.Arguments), inOrder(names.Results)) {
		switch {
		case text == "" || n.bare:
		case text != name && change.Mentions(text, name):
			n.long = append(n.long, text)
		case text == name || text == names.ID || name == "":
			n.other = append(n.other, text)
		}
	}
	if c.LostWith != nil {
		n.unsettled = slices.DeleteFunc(inOrder(names.Results), func(text string) bool {
			return len(text) < shortestResult && !change.Mentions(text, name)
		})
		n.unsettled = append(n.unsettled, names.ID)
	}
	return n
}

func mentionsAny(text string, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return change.Mentions(text, name) })
}

// mention is one string of an object that may name another.
type mention struct {
	argument, text string
	// loose is set in tags, settings and descriptions, which are only text to a cloud.
	loose bool
}

// plainlyNames reports whether a string names the object, wherever it came from: it holds
// the object's ID or the like, or its name in an argument that can mean nothing else.
func (n *renewal) plainlyNames(m mention, by func() change.Names) bool {
	return !m.loose && mentionsAny(m.text, n.long) || n.isCalledIn(m) && !n.names.Contradicts(by())
}

// isCalledIn reports whether a string is the object's name, in an argument that is called after its type.
func (n *renewal) isCalledIn(m mention) bool {
	return !n.bare && !m.loose && path.Base(m.text) == n.names.Name() && calledAfter(m.argument, n.addr.Type)
}

// calledAfter reports whether an argument has the name of a type, as bucket has that of google_storage_bucket.
func calledAfter(argument, typeName string) bool {
	for _, suffix := range []string{"_names", "_name", "_ids", "_id"} {
		argument = strings.TrimSuffix(argument, suffix)
	}
	return strings.HasSuffix(typeName, "_"+argument)
}

// isSetting reports whether the object is only a setting of another, whose name it
// goes by, as an account's network rules do.
func (n *renewal) isSetting() bool {
	own := n.names.Own
	return own != "" && !change.IsUsualName(own) && !calledAfter(own, n.addr.Type)
}

// encloses reports whether another object lies inside this one, given one of its mentions.
// Objects often share a name, so the ID alone tells only if it goes on from this one's.
func (n *renewal) encloses(other change.Names, m mention) bool {
	if strings.Contains(n.names.ID, "/") && strings.HasPrefix(other.ID, n.names.ID+"/") {
		return true
	}
	return change.Mentions(other.ID, n.names.Name()) && n.isCalledIn(m) && !n.names.Contradicts(other)
}

// mayName reports whether a string holds a text that the object goes by. Its bare name does not count in prose or in a script.
func (n *renewal) mayName(m mention) bool {
	return !m.loose && (mentionsAny(m.text, n.long) || mentionsAny(m.text, n.other) && !strings.ContainsAny(m.text, " \n"))
}

// unsettles reports whether a string holds a value of the object that may change when it is restored.
func (n *renewal) unsettles(m mention) bool { return mentionsAny(m.text, n.unsettled) }

// renewals finds the renewals that a string may name. It is safe for concurrent use.
type renewals struct {
	mu        sync.RWMutex
	bySegment map[string][]*renewal
	// unsettled is set once one of them has unsettled values.
	unsettled bool
	// unfiled are those that are described only if some string is looked up.
	unfiled []func() *renewal
}

func segments(text string) []string { return strings.FieldsFunc(text, change.IsBoundary) }

// add files a renewal under the least crowded segment of each of its texts. Those in long all hold its name.
func (rs *renewals) add(n *renewal) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	rs.file(n)
}

// addReplaced adds the object that a planned change replaces. Only an object of
// another provider can be lost with a terraform_data, and many plans have none.
func (rs *renewals) addReplaced(w *walk, maker *node, o outcome) {
	if o.change.Provider.Provider != addr.Terraform || o.change.LostWith != nil {
		rs.add(w.newRenewal(maker, o))
		return
	}
	// Arranging the rounds may alter the change.
	c, likely, enclosed, undecided := o.change, o.likely, o.enclosed, o.change.Undecided
	rs.mu.Lock()
	defer rs.mu.Unlock()
	rs.unfiled = append(rs.unfiled, func() *renewal {
		planned := &plan.Change{Addr: c.Addr, Provider: c.Provider, Before: c.Before, Undecided: undecided}
		return w.newRenewal(maker, outcome{change: planned, likely: likely, enclosed: enclosed})
	})
}

func (rs *renewals) fileAll() {
	rs.mu.RLock()
	done := rs.unfiled == nil
	rs.mu.RUnlock()
	if done {
		return
	}
	rs.mu.Lock()
	defer rs.mu.Unlock()
	for _, describe := range rs.unfiled {
		rs.file(describe())
	}
	rs.unfiled = nil
}

// file is add for a caller that holds the lock.
func (rs *renewals) file(n *renewal) {
	if rs.bySegment == nil {
		rs.bySegment = map[string][]*renewal{}
	}
	rs.unsettled = rs.unsettled || n.unsettled != nil
	var filed []string
	for _, text := range slices.Concat(n.other, n.unsettled) {
		parts := segments(text)
		if len(parts) == 0 || slices.ContainsFunc(parts, func(part string) bool { return slices.Contains(filed, part) }) {
			continue
		}
		// Of equals, the last is taken, since IDs start alike.
		slices.Reverse(parts)
		segment := slices.MinFunc(parts, func(a, b string) int { return len(rs.bySegment[a]) - len(rs.bySegment[b]) })
		rs.bySegment[segment], filed = append(rs.bySegment[segment], n), append(filed, segment)
	}
}

func (rs *renewals) empty() bool {
	rs.mu.RLock()
	defer rs.mu.RUnlock()
	return len(rs.bySegment)+len(rs.unfiled) == 0
}

func (rs *renewals) anyUnsettled() bool {
	rs.mu.RLock()
	defer rs.mu.RUnlock()
	return rs.unsettled
}

// near lists the renewals that a string may name, some of them more than once.
func (rs *renewals) near(m mention) (found []*renewal) {
	rs.fileAll()
	rs.mu.RLock()
	defer rs.mu.RUnlock()
	for _, segment := range segments(m.text) {
		for _, n := range rs.bySegment[segment] {
			if n.mayName(m) || n.unsettles(m) {
				found = append(found, n)
			}
		}
	}
	return found
}

// mentionAt is the mention that a part of an object makes, if it is a known string.
func mentionAt(at cty.Path, v cty.Value) (m mention, ok bool) {
	if !v.IsKnown() || v.IsNull() || v.Type() != cty.String {
		return m, false
	}
	for _, step := range at {
		switch step := step.(type) {
		case cty.GetAttrStep:
			m.argument = step.Name
		case cty.IndexStep:
			m.loose = m.loose || step.Key.Type() == cty.String && !step.Key.RawEquals(v) // a set's member is its own key
		}
	}
	m.text = strings.ToLower(v.AsString())
	m.loose = m.loose || m.argument == "description" || m.argument == "display_name"
	return m, true
}

// mentionsIn lists the mentions of an object that has no marks.
func mentionsIn(object cty.Value) (all []mention) {
	for at, v := range cty.DeepValues(object) {
		if m, ok := mentionAt(at, v); ok {
			all = append(all, m)
		}
	}
	return all
}

// forgetting makes unknown each string of an object whose mention matches.
func forgetting(object cty.Value, matches func(mention) bool) cty.Value {
	object, _ = cty.Transform(object, func(at cty.Path, v cty.Value) (cty.Value, error) {
		if m, ok := mentionAt(at, v); ok && matches(m) {
			return cty.UnknownVal(cty.String), nil
		}
		return v, nil
	})
	return object
}
