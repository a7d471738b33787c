package schema

// Structure is the kind of any other value, such as a map of objects. No table
// has one: it is for the types that are built from a provider's own schema.
const Structure Kind = -1
