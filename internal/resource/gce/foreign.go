package gce

import (
	"slices"
	"strings"

	"gcedrift/internal/model/cloud"
)

// Rules for objects that belong to something other than the operator.

const defaultNetwork = "default"

func isGroupMember(vm cloud.Object, _ *cloud.Index) bool { return isMadeByManager(vm) || isGKEs(vm) }

func isMadeByManager(vm cloud.Object) bool {
	return strings.Contains(metadataOf(vm.API.Attr("metadata")).Attr("created-by").Text(), "/instanceGroupManagers/")
}

// isGKEs holds for what Kubernetes Engine and other services make for themselves.
func isGKEs(object cloud.Object) bool {
	name := cloud.Name(object.ID)
	return hasPrefix(name, "gke-", "gk3-", "k8s-", "k8s1-", "k8s2-", "gkegw1-") ||
		strings.Contains(object.API.Attr("description").Text(), "kubernetes.io/") ||
		slices.ContainsFunc(object.API.Attr("labels").Keys(), func(key string) bool {
			return hasPrefix(key, "goog-gke-", "goog-k8s-", "goog-dataproc-", "goog-composer-")
		})
}

// madeByGKE is the Foreign of a type with no other rule.
func madeByGKE(object cloud.Object, _ *cloud.Index) bool { return isGKEs(object) }

func hasPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
