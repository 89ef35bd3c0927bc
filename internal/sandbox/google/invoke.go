package google

import (
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

// This file is the front door of Cloud Run's services and of functions. It decides
// who may send a request, and runs no code.

const (
	runSuffix      = ".run.app"
	functionSuffix = ".cloudfunctions.net"
	tagSeparator   = "---"
)

func isFrontDoor(host string) bool {
	return strings.HasSuffix(host, runSuffix) || strings.HasSuffix(host, functionSuffix)
}

// doorKey holds the name of the service that answers for a host. It may outlive the service.
func doorKey(host string) string { return indexKey("hosts", host) }

// publishService gives the service r.name its two URLs: the one that follows from
// its name, and the older one with a hash.
func (r *request) publishService(service doc) {
	id, region := path.Base(r.name), r.location()
	hosts := []string{
		id + "-" + ProjectNumber(r.project()) + "." + region + runSuffix,
		id + "-" + fingerprint(r.prefix(4)) + "-" + strings.ReplaceAll(region, "-", "") + ".a" + runSuffix,
	}
	var urls []any
	for _, host := range hosts {
		r.Put(doorKey(host), r.name)
		urls = append(urls, "https://"+sim.Alias(host))
	}
	service["urls"], service["uri"] = urls, urls[1]
}

// callee is a service or a first-generation function.
type callee struct {
	object
	permission string
}

// calleeAt finds what answers for a URL.
func calleeAt(tx *sim.Tx, address string) (callee, bool) {
	u, err := url.Parse(address)
	if err != nil {
		return callee{}, false
	}
	host := sim.RealHost(u.Host)
	if _, untagged, tagged := strings.Cut(host, tagSeparator); tagged {
		host = untagged
	}
	service, name := cloudRun, ""
	if strings.HasSuffix(host, functionSuffix) {
		id, _, _ := strings.Cut(strings.TrimPrefix(u.Path, "/"), "/")
		tx.Get(doorKey(host), &name)
		service, name = cloudFunctions, name+"/functions/"+id
		if behind := stored(tx, service, name).str("serviceConfig.service"); behind != "" {
			service, name = cloudRun, behind
		}
	} else if isFrontDoor(host) {
		tx.Get(doorKey(host), &name)
	}
	o, found := asObject(tx, objectKey(service, name), stored(tx, service, name))
	if service == cloudFunctions {
		return callee{o, "cloudfunctions.functions.invoke"}, found
	}
	return callee{o, "run.routes.invoke"}, found
}

func (c callee) need() need {
	return need{permission: c.permission, service: c.service, name: c.name, project: c.project}
}

// internalOnly reports whether requests from the internet are turned away.
func (c callee) internalOnly() bool {
	return !slices.Contains([]string{"", "INGRESS_TRAFFIC_ALL", "ALLOW_ALL"}, c.str("ingress")+c.str("ingressSettings"))
}

// takesAudience reports whether a token for an audience is one for the callee.
func (c callee) takesAudience(tx *sim.Tx, audience string) bool {
	meant, found := calleeAt(tx, audience)
	return found && meant.name == c.name && !strings.Contains(audience, "?") || slices.Contains(c.strs("customAudiences"), audience)
}

func invoke(c *sim.Call) (sim.Reply, error) {
	target, found := calleeAt(c.Tx, (&url.URL{Scheme: "https", Host: c.Host, Path: c.Path}).String())
	if !found {
		return sim.Reply{}, sim.Errorf(http.StatusNotFound, "", "No service or function answers at this address.")
	}
	served := sim.Reply{Body: doc{"servedBy": target.name}}
	switch {
	case target.flag("invokerIamDisabled") || permit(c, everyone, target.need()) == nil:
		c.UnknownRole = ""
		return served, nil
	case c.Token == nil:
		return served, sim.Errorf(http.StatusForbidden, "", "The request has no token, and %s is not open to allUsers.", target.name)
	case c.Token.Audience == "":
		return served, sim.Errorf(http.StatusUnauthorized, "", "The request has an OAuth token, and %s takes only OIDC tokens.", target.name)
	case !target.takesAudience(c.Tx, c.Token.Audience):
		return served, sim.Errorf(http.StatusUnauthorized, "", "The token's audience is neither a URL of %s without a query nor one of its custom audiences.", target.name)
	case c.Token.Principal == User:
		return served, nil
	}
	c.UnknownRole = ""
	return served, permit(c, c.Token.Principal, target.need())
}
