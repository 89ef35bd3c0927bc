package aso

import (
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/tenon-iac/tenon/internal/cloud/arm"
)

// maxIDLength is far more than any ID has, and bounds the work of taking one apart.
const maxIDLength = 2048

// parseIDFunction declares ASO's aso.parseResourceId(string).
func parseIDFunction() cel.EnvOption {
	return cel.Function("aso.parseResourceId", cel.Overload("aso_parse_resource_id", []*cel.Type{cel.StringType}, cel.DynType,
		cel.UnaryBinding(func(argument ref.Val) ref.Val {
			text, _ := argument.Value().(string)
			id, err := arm.ParseID(text)
			if err != nil || len(text) > maxIDLength {
				return types.NewErr("aso.parseResourceId takes the ID of an Azure resource")
			}
			return types.DefaultTypeAdapter.NativeToValue(partsOf(id))
		})))
}

// partsOf has the fields of ASO's result. Provider is set only in the ID of a provider itself.
func partsOf(id arm.ID) map[string]any {
	namespace, typ, provided := strings.Cut(typeOf(id), "/")
	if !provided {
		namespace, typ = "Microsoft.Resources", namespace
	}
	parts := map[string]any{
		"name": id.Name(), "subscriptionId": id.Subscription(), "resourceGroupName": "", "location": "", "provider": "",
		"resourceType": map[string]string{"namespace": namespace, "type": typ},
	}
	for at := id; at != (arm.ID{}); at = at.Parent() {
		switch strings.ToLower(typeOf(at)) {
		case "resourcegroups":
			parts["resourceGroupName"] = at.Name()
		case "locations":
			parts["location"] = at.Name()
		}
	}
	if id != (arm.ID{}) {
		parts["parent"] = partsOf(id.Parent())
	}
	return parts
}
