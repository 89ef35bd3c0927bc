package aso

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/jsondoc"
)

// secret is a part of a body that was read from a Secret: a string or a map of
// strings. As JSON it is only its mark, so nothing but reveal can let it out.
type secret struct {
	plain any
	// mark changes with the value. Its key is the Secret's UID, so those who can
	// read only the object's status cannot test guesses against it.
	mark string
}

// MarshalJSON implements json.Marshaler.
func (s secret) MarshalJSON() ([]byte, error) { return json.Marshal(s.mark) }

// resolveSecret reads one key of a Secret, or all of it for a reference with no key.
func (s *step) resolveSecret(ctx context.Context, path string, ref any) (any, error) {
	from := s.sibling(Secret, jsondoc.Text(ref, "name"))
	key, single := jsondoc.At(ref, "key").(string)
	data, uid, err := s.resolver.Secret(ctx, from)
	value, found := data[key]
	switch {
	case err != nil:
		return nil, err
	case data == nil:
		return nil, halted(Waiting, ReasonSecretNotFound, "%s names %s, which does not exist. Create it, or export it from another object's operatorSpec.", path, from)
	case single && !found:
		return nil, halted(Waiting, ReasonSecretNotFound, "%s names the key %q, which %s does not have.%s", path, key, from, diag.Suggest(key, slices.Values(slices.Sorted(maps.Keys(data)))))
	case single && value == "" || len(data) == 0:
		// A tool that fills Secrets may create them empty first.
		return nil, halted(Waiting, ReasonSecretNotFound, "%s reads nothing from %s, and writing that would erase the secret in Azure.", path, from)
	}
	var plain any = value
	if single {
		s.secrets = append(s.secrets, value)
	} else {
		entries := map[string]any{}
		for name, value := range data {
			entries[name] = value
			s.secrets = append(s.secrets, value)
		}
		plain = entries
	}
	text, _ := json.Marshal(plain) // It holds only strings.
	mac := hmac.New(sha256.New, []byte(uid))
	mac.Write(text)
	return secret{plain, hex.EncodeToString(mac.Sum(nil))}, nil
}

// reveal is a deep copy of a part of a body, with each secret's own value.
func reveal(v any) any {
	switch v := v.(type) {
	case secret:
		return v.plain
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = reveal(item)
		}
		return items
	case map[string]any:
		entries := map[string]any{}
		for name, value := range v {
			entries[name] = reveal(value)
		}
		return entries
	}
	return v
}

// conceal takes out of a message the secrets that this step has read, since
// Azure may quote a value that it refuses.
func (s *step) conceal(message string) string {
	// The longest go first, as one may hold another.
	slices.SortFunc(s.secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, value := range s.secrets {
		// A message is put on one line before it comes here.
		if value = strings.Join(strings.Fields(value), " "); value != "" {
			message = strings.ReplaceAll(message, value, "(secret)")
		}
	}
	return message
}
