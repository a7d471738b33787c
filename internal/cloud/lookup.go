package cloud

// isLookedUp reports whether a collection is read object by object, when one is
// first asked for.
func isLookedUp(collection string) bool {
	return collection == GroupMembers || collection == ImageFamilies
}
