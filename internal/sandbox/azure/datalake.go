package azure

import (
	"cmp"
	"encoding/base64"
	"maps"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

// This file is Data Lake. A file system is a container. Its paths and their
// access lists are kept, and decide nothing.

type lakePath struct {
	Type  string `json:"type"`
	Owner string `json:"owner,omitempty"`
	Group string `json:"group,omitempty"`
	ACL   string `json:"acl,omitempty"`
}

// lakeKey holds a file system's root, and its paths below that. No blob has a
// name that is escaped like this.
func lakeKey(container string) string { return blobsKey(container) + "/%paths" }

func (r *request) serveLake(account doc, name, rest string) (sim.Reply, error) {
	id := containerID(account, name)
	if r.Query.Get("resource") != "filesystem" {
		return r.serveLakePath(account, id, path.Clean("/"+rest))
	}
	creating := r.Method == http.MethodPut
	container, err := r.storedObject(account, id, "Filesystem", creating)
	switch {
	case err != nil:
		return sim.Reply{}, err
	case r.Method == http.MethodHead:
		return sim.Reply{Header: fileSystemHeader(account, container)}, nil
	case r.Method == http.MethodDelete:
		return sim.Reply{Status: http.StatusAccepted}, r.remove(id)
	case r.reading():
		return sim.Reply{}, r.Unimplemented()
	}
	metadata := doc{}
	for _, pair := range strings.FieldsFunc(r.Header.Get("X-Ms-Properties"), func(c rune) bool { return c == ',' }) {
		name, encoded, _ := strings.Cut(strings.TrimSpace(pair), "=")
		value, err := base64.StdEncoding.DecodeString(encoded)
		if err != nil {
			return sim.Reply{}, badRequest("InvalidPropertyName", "The value of the property %s must be in base64.", name)
		}
		metadata[name] = string(value)
	}
	container.set("properties.metadata", metadata)
	if !creating {
		return sim.Reply{}, r.put(parseID(id), container)
	}
	if scope := r.Header.Get("X-Ms-Default-Encryption-Scope"); scope != "" {
		container.set("properties.defaultEncryptionScope", scope)
	}
	return sim.Reply{Status: http.StatusCreated}, r.put(parseID(id), container)
}

func fileSystemHeader(account, container doc) http.Header {
	var pairs []string
	metadata := container.obj("properties.metadata")
	for _, name := range slices.Sorted(maps.Keys(metadata)) {
		value, _ := metadata[name].(string)
		pairs = append(pairs, name+"="+base64.StdEncoding.EncodeToString([]byte(value)))
	}
	return http.Header{
		"X-Ms-Properties":               {strings.Join(pairs, ",")},
		"X-Ms-Namespace-Enabled":        {strconv.FormatBool(account.flag("properties.isHnsEnabled"))},
		"X-Ms-Default-Encryption-Scope": {container.str("properties.defaultEncryptionScope")},
	}
}

func (r *request) serveLakePath(account doc, container, name string) (sim.Reply, error) {
	verb, _ := r.storageVerb()
	if err := r.enterObject(account, container, "Filesystem", blobActions+verb); err != nil {
		return sim.Reply{}, err
	}
	key, entry := strings.TrimSuffix(lakeKey(container)+name, "/"), lakePath{Type: "directory"}
	exists := r.Get(key, &entry) || name == "/" || len(r.Below(key)) > 0
	switch {
	case r.Method == http.MethodPut:
		r.Put(key, lakePath{Type: r.Query.Get("resource")})
		return sim.Reply{Status: http.StatusCreated}, nil
	case !exists:
		return sim.Reply{}, notFound("PathNotFound", "The specified path does not exist.")
	case r.Method == http.MethodDelete:
		r.DeleteTree(key)
		return sim.Reply{}, nil
	case r.Method == http.MethodHead:
		return sim.Reply{Header: http.Header{
			"X-Ms-Resource-Type": {entry.Type}, "Last-Modified": {r.Now.UTC().Format(http.TimeFormat)},
			"X-Ms-Owner": {cmp.Or(entry.Owner, "$superuser")}, "X-Ms-Group": {cmp.Or(entry.Group, "$superuser")},
			"X-Ms-Acl": {cmp.Or(entry.ACL, "user::rwx,group::r-x,other::---")},
		}}, nil
	case r.Query.Get("action") != "setAccessControl":
		return sim.Reply{}, r.Unimplemented()
	case !account.flag("properties.isHnsEnabled"):
		return sim.Reply{}, badRequest("HierarchicalNamespaceNotEnabled", "This operation is only supported on a hierarchical namespace account.")
	}
	r.Put(key, lakePath{entry.Type, cmp.Or(r.Header.Get("X-Ms-Owner"), entry.Owner), cmp.Or(r.Header.Get("X-Ms-Group"), entry.Group), cmp.Or(r.Header.Get("X-Ms-Acl"), entry.ACL)})
	return sim.Reply{}, nil
}
