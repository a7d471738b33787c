// Package gce describes, one file a type, how the Google provider reads and
// compares Compute resources.
package gce

import (
	"slices"
	"sync"

	"gcedrift/internal/resource/facts"
	"gcedrift/internal/resource/schema"
)

// NewestRelease is the last release of the provider whose source the tables follow.
const NewestRelease = "7.45.0"

// descriptions lists every type that is compared. A type whose objects carry
// others along when they move comes before those.
var descriptions = []func(schema.Version) schema.Type{
	instance,
	instanceFromTemplate,
	disk,
	regionDisk,
	attachedDisk,
	resourcePolicy,
	diskPolicyAttachment,
	regionDiskPolicyAttachment,
	address,
	globalAddress,
	network,
	subnetwork,
	firewall,
	route,
	router,
	snapshot,
	image,
	instanceGroup,
	groupMembership,
	instanceTemplate,
	groupManager,
	regionGroupManager,
	autoscaler,
	regionAutoscaler,
	regionInstanceTemplate,
	instantSnapshot,
	regionInstantSnapshot,
	healthCheck,
	regionHealthCheck,
	httpHealthCheck,
	httpsHealthCheck,
	endpointGroup,
	regionEndpointGroup,
	globalEndpointGroup,
	securityPolicy,
	regionSecurityPolicy,
	backendService,
	regionBackendService,
	backendBucket,
	targetPool,
	urlMap,
	regionURLMap,
	managedCertificate,
	certificate,
	regionCertificate,
	sslPolicy,
	regionSSLPolicy,
	httpProxy,
	regionHTTPProxy,
	httpsProxy,
	regionHTTPSProxy,
	tcpProxy,
	regionTCPProxy,
	sslProxy,
	forwardingRule,
	globalForwardingRule,
	serviceAttachment,
	classicVPNGateway,
	haVPNGateway,
	externalVPNGateway,
	vpnTunnel,
	routerNAT,
	routerInterface,
	routerPeer,
	networkPeering,
	peeringRoutes,
	firewallPolicy,
	regionFirewallPolicy,
	policyRule,
	regionPolicyRule,
	policyAssociation,
	regionPolicyAssociation,
	namedPort,
	instanceConfig,
	regionInstanceConfig,
	instanceIAM.policy, instanceIAM.binding, instanceIAM.member,
	diskIAM.policy, diskIAM.binding, diskIAM.member,
	regionDiskIAM.policy, regionDiskIAM.binding, regionDiskIAM.member,
	subnetworkIAM.policy, subnetworkIAM.binding, subnetworkIAM.member,
	projectMetadata,
	projectMetadataItem,
}

// Catalog is the resource types as one release of the provider has them.
type Catalog []*schema.Type

// ForRelease returns the catalog of a provider release.
func ForRelease(v schema.Version) Catalog {
	var catalog Catalog
	for _, describe := range descriptions {
		if t := complete(describe(v), v); t != nil {
			catalog = append(catalog, t)
		}
	}
	return catalog
}

// complete joins a type's own rules, the facts of a release and the rules of all types. It returns nil if the release lacks the type.
func complete(rules schema.Type, v schema.Version) *schema.Type {
	t := rules.ForRelease(v, facts.Of(rules.Name))
	if t != nil {
		schema.Walk(t.Fields, markUnread)
		addCommonRules(t.Fields, false)
	}
	return t
}

// Newest is the catalog of the newest release, for what has no lock file to go by. It must not be changed.
var Newest = sync.OnceValue(func() Catalog { return ForRelease(schema.Version{}) })

var typesByName = sync.OnceValue(func() map[string]*schema.Type {
	types := map[string]*schema.Type{}
	for _, t := range slices.Concat(uncompared(), Newest()) {
		types[t.Name] = t
	}
	return types
})

// Named is the type of that name in the newest release, compared or not, or nil if nothing is known of it.
func Named(name string) *schema.Type { return typesByName()[name] }

// RoleOf is the role of the type of that name.
func RoleOf(name string) schema.Role {
	if t := Named(name); t != nil {
		return t.Role
	}
	return schema.NoRole
}

// Having lists the types with any of these roles.
func (c Catalog) Having(roles ...schema.Role) Catalog {
	return slices.DeleteFunc(slices.Clone(c), func(t *schema.Type) bool { return !slices.Contains(roles, t.Role) })
}

// Lineage lists the types whose objects tell what a VM was copied from.
func (c Catalog) Lineage() Catalog {
	return slices.DeleteFunc(c.Having(schema.VM, schema.Backup), func(t *schema.Type) bool {
		return t.Inherits || (t.Role == schema.Backup && t.Collection != "snapshots" && t.Collection != "images")
	})
}

// Type is the type of that name, or nil if it is not compared.
func (c Catalog) Type(name string) *schema.Type {
	for _, t := range c {
		if t.Name == name {
			return t
		}
	}
	return nil
}

// Collections are those that reading objects of these types needs.
func (c Catalog) Collections() []string {
	var collections []string
	for _, t := range c {
		collections = append(append(collections, t.Collection), t.Joins...)
	}
	slices.Sort(collections)
	return slices.Compact(collections)
}
