package schema

import (
	"slices"
	"strings"

	"gcedrift/internal/model/addr"
)

// Role is what a type's objects are to the commands that treat some apart.
type Role int

// Most types have no role.
const (
	NoRole Role = iota
	VM
	Disk
	Address
	// DiskAttachment joins a disk to a VM.
	DiskAttachment
	// Attachment joins any other two objects, such as a VM and its group.
	Attachment
	ManagedGroup
	// InstanceConfig is what a managed group preserves for one VM.
	InstanceConfig
	Template
	// Backup holds a copy of a disk's data.
	Backup
	// Network is a network or a subnet.
	Network
	// NetworkFitting is part of a network and serves nobody by itself, such as a route.
	NetworkFitting
	// Frontend is a forwarding rule, which holds a load balancer's address.
	Frontend
	// Balancer sends traffic on to backends: a backend service or a target pool.
	Balancer
	// Backend is an unmanaged group of VMs or of endpoints, which a Balancer may use.
	Backend
	// Access is an IAM policy, or part of one. It is lost with its object.
	Access
)

// Joins reports whether creating an object only joins two that exist.
func (r Role) Joins() bool { return r == DiskAttachment || r == Attachment }

// Links says, by dotted path without indexes, what is special about a type's links.
type Links struct {
	// Origins only say what the object was first made from, which may be anywhere.
	Origins []string
	// Remote links lead to another region.
	Remote []string
	// Local gives the collection in which a bare name is found, in the object's own zone.
	Local map[string]string
}

// IsOrigin reports whether an argument only says what the object was first made from.
func (l Links) IsOrigin(path addr.Path) bool { return slices.Contains(l.Origins, Dotted(path)) }

// MayLeadAnywhere reports whether a link may name an object in another zone or region.
func (l Links) MayLeadAnywhere(path addr.Path) bool {
	return l.IsOrigin(path) || slices.Contains(l.Remote, Dotted(path))
}

// Dotted spells a path as the types do: boot_disk[0].source is boot_disk.source.
func Dotted(path addr.Path) string {
	var names []string
	for _, step := range path {
		if step.Name != "" {
			names = append(names, step.Name)
		}
	}
	return strings.Join(names, ".")
}
