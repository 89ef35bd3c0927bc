package apis

import "testing"

func TestFindPrefersFixedSegments(t *testing.T) {
	compute := Of("compute")[0]
	for name, action := range map[string]string{
		"projects/p/global/images/debian":        "get",
		"projects/p/global/images/family/debian": "getFromFamily",
		"projects/p/global/images":               "list",
	} {
		if m := compute.Find("GET", name, ""); m == nil || m.Action != action {
			t.Errorf("%s: got %+v, want %s", name, m, action)
		}
	}
	if m := compute.Find("GET", "projects//global/images", ""); m != nil {
		t.Errorf("an empty segment found %+v", m)
	}
}

func TestShapesSayHowFieldsAreUsed(t *testing.T) {
	create := Of("redis")[0].Find("POST", "projects/p/locations/l/instances", "")
	if !create.Parameters["instanceId"] || !create.Request.Field("tier").Required || !create.Request.Field("state").OutputOnly {
		t.Errorf("got %+v", create)
	}
	if labels := create.Request.Field("labels"); labels.Kind != Map || labels.Element.Kind != String {
		t.Errorf("labels is %+v", labels)
	}
	if Has("postcards") || Of("postcards") != nil {
		t.Error("found a service that does not exist")
	}
}

func TestEveryServiceOpens(t *testing.T) {
	for service := range services() {
		for _, api := range Of(service) {
			if len(api.Methods) == 0 || api.Major < 1 || api.Major > 9 {
				t.Errorf("%s v%d has %d methods", service, api.Major, len(api.Methods))
			}
		}
	}
}
