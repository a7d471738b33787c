package cloud

import (
	"cmp"
	"strings"
)

// Compute takes a project's number for its id, but its links always hold the id.

// IsNumber reports whether a project is named by its number. An id has letters.
func IsNumber(project string) bool { return project != "" && strings.Trim(project, "0123456789") == "" }

// ProjectID is the id of a project that is named either way.
func (x *Index) ProjectID(project string) string { return cmp.Or(x.projects[project], project) }

// Canonical is an id or link as the Index keeps it: relative, and with its project's id.
func (x *Index) Canonical(link string) string {
	id := Relative(link)
	if len(x.projects) == 0 {
		return id
	}
	return WithProject(id, x.ProjectID(ProjectOf(id)))
}

// ProjectOf is the project in an id, which for some attachments starts with the bare project.
func ProjectOf(id string) string {
	project, _, _ := strings.Cut(strings.TrimPrefix(id, "projects/"), "/")
	return project
}

// WithProject is an id with its project spelled another way.
func WithProject(id, project string) string {
	rest := strings.TrimPrefix(id, "projects/")
	return id[:len(id)-len(rest)] + project + rest[len(ProjectOf(id)):]
}

// HasNumbers reports whether any project is known by its number.
func (x *Index) HasNumbers() bool { return len(x.projects) > 0 }
