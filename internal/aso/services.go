package aso

import (
	"context"
	"net/http"
	"strings"

	"github.com/tenon-iac/tenon/internal/cloud/arm"
	"github.com/tenon-iac/tenon/internal/jsondoc"
)

// makeRoomForVault turns ASO's own values of createMode into ARM's. A deleted
// vault keeps its name, and its secrets, until it is purged.
func (s *step) makeRoomForVault(ctx context.Context, body, live map[string]any) error {
	mode := jsondoc.Text(body, "properties", "createMode")
	if mode != "createOrRecover" && mode != "purgeThenCreate" {
		return nil
	}
	jsondoc.Patch(body, "properties.createMode", "default")
	if live != nil {
		return nil
	}
	id, err := arm.ParseID("/subscriptions/" + s.subscription + "/providers/Microsoft.KeyVault/locations/" +
		fold(jsondoc.Text(body, "location")) + "/deletedVaults/" + s.id.Name())
	if err != nil {
		return stopped("spec.location: The createMode %s needs the vault's location.", mode)
	}
	deleted, err := s.read(ctx, id.String(), s.version)
	if err != nil || deleted == nil {
		return err
	}
	if was := jsondoc.Text(deleted, "properties", "vaultId"); !strings.EqualFold(was, s.id.String()) {
		return stopped("The deleted vault of this name was %s, which is not this object's, so it is neither recovered nor purged. Do that by hand, or choose another azureName.", was)
	}
	if mode == "createOrRecover" {
		jsondoc.Patch(body, "properties.createMode", "recover")
		s.restoring = true
		return nil
	}
	if s.Status.Memo.Applied != "" {
		return halted(Blocked, ReasonBlocked, "This object's vault was deleted by other means, and a purge would destroy its keys and secrets. "+
			"To get it back, write the createMode createOrRecover. To start afresh, purge it by hand.")
	}
	if err := s.begin(ctx, arm.Request{Method: http.MethodPost, Path: id.Path("purge")}, ""); err != nil {
		return err
	}
	return s.underWay(firstPoll)
}

// updateReplica keeps a write to a PostgreSQL replica from asking for a new one.
func (s *step) updateReplica(_ context.Context, body, live map[string]any) error {
	if live != nil && jsondoc.Text(body, "properties", "createMode") == "Replica" {
		jsondoc.Patch(body, "properties.createMode", "Update")
	}
	return nil
}

// checkKeyModes refuses what only the vault's own API can do.
func (m *mistakes) checkKeyModes(o *Object) {
	for _, mode := range [][2]string{{"createMode", "default"}, {"deleteMode", "detach"}} {
		if given := jsondoc.Text(o.Spec, "operatorSpec", mode[0]); given != "" && given != mode[1] {
			m.add("spec.operatorSpec."+mode[0], "ARM can only create a key, and tenon speaks only to ARM. Write %s.", mode[1])
		}
	}
}

// checkProtected holds back Ready from a backup that protects nothing.
func (s *step) checkProtected(context.Context) error {
	protection := jsondoc.At(s.live, "properties", "protectionStatus")
	if jsondoc.Text(protection, "status") == "ProtectionError" {
		return halted(Blocked, ReasonBlocked, "Azure could not set the backup up: %s", jsondoc.Text(protection, "errorDetails", "message"))
	}
	return nil
}

// checkWatcherRuns warns of a database watcher that ASO would have started.
func (s *step) checkWatcherRuns(context.Context) error {
	if jsondoc.Text(s.live, "properties", "status") == "Stopped" && jsondoc.At(s.Spec, "operatorSpec", "autoStart") != false {
		s.notices = append(s.notices, Notice{"WatcherStopped", "The watcher collects nothing until it is started, which tenon does not do."})
	}
	return nil
}

// restState is a state in which a resource takes no writes. The zero value means that it does.
type restState struct {
	name string
	// passes is false for a state that lasts until someone acts, such as Stopped.
	passes bool
}

func stateOfProvisioning(live map[string]any) restState {
	if arm.StageOf(live) != arm.Changing {
		return restState{}
	}
	return restState{jsondoc.Text(live, "properties", "provisioningState"), true}
}

// stateIn is for a resource that takes writes only while properties.state is ready.
func stateIn(ready string) func(map[string]any) restState {
	return func(live map[string]any) restState {
		state := jsondoc.Text(live, "properties", "state")
		if state == "" || strings.EqualFold(state, ready) {
			return stateOfProvisioning(live)
		}
		return restState{state, strings.HasSuffix(state, "ing")}
	}
}

// awaitRest holds a write back while the resource, or its parent, would refuse it.
func (s *step) awaitRest(ctx context.Context, live map[string]any) error {
	id, kind := s.id, s.kind
	if parent := KindByID(s.kind.Owner()); parent != nil && parent.state != nil {
		id, kind = s.id.Parent(), parent
		// The credential may have rights on the child alone. Azure then judges the write.
		live, _ = s.read(ctx, id.String(), armVersion(parent.Stored()))
	}
	if kind.state == nil || live == nil {
		return nil
	}
	switch state := kind.state(live); {
	case state.passes:
		h := s.underWay(s.pollInterval())
		h.message = "Waiting for " + id.Name() + ", which is " + state.name + "."
		return h
	case state.name != "" && !s.Deleting():
		return halted(Blocked, ReasonBlocked, "%s is %s, and takes no change until that is over.", id, state.name)
	}
	return nil
}
