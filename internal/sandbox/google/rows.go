package google

import (
	"path"
	"strings"
)

// serviceRows are the rows of the services that need only a few.
func serviceRows() map[string]row {
	return map[string]row{
		"spanner/instanceConfigs": {given: givenUnless("custom-")},
	}
}

// givenUnless takes every ID to be one of Google's own, but those with a prefix.
func givenUnless(prefix string) func(*request) doc {
	return func(r *request) doc {
		if strings.HasPrefix(path.Base(r.name), prefix) {
			return nil
		}
		return doc{}
	}
}
