package google

import (
	"slices"
	"strconv"
	"strings"
)

// clusterVersion is what a cluster gets that asks for none.
const clusterVersion = "1.34.3-gke.1000"

// clusterVersions are those that GKE lists, newest first. It takes any other too,
// so that a configuration does not go out of date with the sandbox.
var clusterVersions = []string{"1.35.1-gke.1000", clusterVersion, "1.33.7-gke.1000", "1.32.11-gke.1000", "1.31.14-gke.1000", "1.30.14-gke.1000"}

// fullVersion resolves an alias such as "1.34" or "latest".
func fullVersion(asked string) string {
	listed := slices.IndexFunc(clusterVersions, func(v string) bool { return strings.HasPrefix(v, asked+".") || strings.HasPrefix(v, asked+"-") })
	switch {
	case asked == "" || asked == "-":
		return clusterVersion
	case asked == "latest":
		return clusterVersions[0]
	case listed >= 0:
		return clusterVersions[listed]
	case strings.Contains(asked, "-gke."):
		return asked
	case strings.Count(asked, ".") == 1:
		return asked + ".0-gke.1000"
	}
	return asked + "-gke.1000"
}

// minorVersion is the 34 of 1.34.3, or 0 if there is none.
func minorVersion(version string) int {
	_, rest, _ := strings.Cut(version, ".")
	digits, _, _ := strings.Cut(rest, ".")
	minor, _ := strconv.Atoi(digits)
	return minor
}

func getServerConfig(*request) (any, error) {
	var channels []doc
	for i, channel := range []string{"RAPID", "REGULAR", "STABLE", "EXTENDED"} {
		versions := clusterVersions[min(i, 2):]
		channels = append(channels, doc{"channel": channel, "defaultVersion": versions[0], "upgradeTargetVersion": versions[0], "validVersions": versions})
	}
	return doc{
		"defaultClusterVersion": clusterVersion, "validMasterVersions": clusterVersions, "validNodeVersions": clusterVersions, "channels": channels,
		"defaultImageType": "COS_CONTAINERD", "validImageTypes": []string{"COS_CONTAINERD", "UBUNTU_CONTAINERD", "WINDOWS_LTSC_CONTAINERD"},
	}, nil
}
