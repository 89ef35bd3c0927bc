package kit

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"
)

// ErrUnseen marks the failure of a create that the API accepted, and whose
// object it then would not show.
var ErrUnseen = errors.New("the API accepted the object, but now says that it does not exist")

const (
	// unseenKey holds, in private data, when a create failed with ErrUnseen.
	unseenKey = "tenon_unseen_since"
	// unseenLimit is how long such an object may yet appear. Google gives seven
	// minutes or more for IAM, and Azure up to ten for roles.
	unseenLimit = 15 * time.Minute
)

// withUnseen is private data with the mark of an unseen object, or without it
// for the zero time. Data that needs no change is returned as it is.
func withUnseen(private []byte, since time.Time) []byte {
	var data Doc
	if decodeJSON(private, &data) != nil || data == nil || since.IsZero() && data[unseenKey] == nil {
		return private
	}
	delete(data, unseenKey)
	if !since.IsZero() {
		data[unseenKey] = since.UTC().Format(time.RFC3339)
	}
	text, err := json.Marshal(data)
	if err != nil {
		return private
	}
	return text
}

// checkGone is an error if an object that cannot be found may only be too new.
// Dropping it from state would leave it in the cloud with no owner.
func checkGone(private []byte, id string) error {
	var data Doc
	_ = decodeJSON(private, &data) // Other data holds no mark.
	since, err := time.Parse(time.RFC3339, data.String(unseenKey))
	if err != nil || time.Since(since) >= unseenLimit {
		return nil
	}
	return fmt.Errorf("%s was created, and the API does not show it yet. It stays in state until %s, so that it is not lost; "+
		"try again shortly. If you are sure that it does not exist, remove it with `tenon state rm`",
		id, since.Add(unseenLimit).Format(time.RFC3339))
}
