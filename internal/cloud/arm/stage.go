package arm

import (
	"cmp"
	"strings"
)

// Stage is how far an operation, or the last one on a resource, has come.
type Stage int

// The stages. Services have many words of their own for Changing.
const (
	Succeeded Stage = iota
	Failed
	Changing
)

// StageOf reads a resource's provisioningState. One that has none has succeeded.
func StageOf(resource map[string]any) Stage { return stageNamed(provisioningState(resource)) }

func provisioningState(resource map[string]any) string {
	properties, _ := resource["properties"].(map[string]any)
	state, _ := properties["provisioningState"].(string)
	return cmp.Or(state, "Succeeded")
}

func stageNamed(state string) Stage {
	switch strings.ToLower(state) {
	case "succeeded", "ready": // SQL's outbound firewall rules end as Ready.
		return Succeeded
	case "failed", "canceled", "cancelled":
		return Failed
	}
	return Changing
}
