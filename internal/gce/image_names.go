package gce

import (
	"cmp"
	"regexp"
	"strings"

	"gcedrift/internal/cloud"
	"gcedrift/internal/schema"
)

var imageProjects = map[string]string{
	"centos": "centos-cloud", "coreos": "coreos-cloud", "debian": "debian-cloud",
	"fedora-coreos": "fedora-coreos-cloud", "opensuse": "opensuse-cloud", "rhel": "rhel-cloud",
	"rocky-linux": "rocky-linux-cloud", "sles": "suse-cloud", "ubuntu": "ubuntu-os-cloud",
	"windows": "windows-cloud", "windows-sql": "windows-sql-cloud",
}

// sameImage compares a configured image or family with the link of the image
// that a disk was made from. Like the provider, it goes by names alone.
func sameImage(v schema.Version) func(config, state string) bool {
	knowsArchitectures := v.Since("4.69")
	return func(config, state string) bool {
		image := cloud.ParseID(state)
		if image.Collection != "images" || !strings.HasPrefix(state, "https://") {
			return false
		}
		project, name, mayBeImage, mayBeFamily := parseImage(config)
		if project != "" && cmp.Or(imageProjects[project], project) != image.Project {
			return false
		}
		return (mayBeImage && name == image.Name) || (mayBeFamily && inFamily(image.Name, name, knowsArchitectures))
	}
}

func parseImage(text string) (project, name string, mayBeImage, mayBeFamily bool) {
	name = cloud.Name(text)
	if strings.Contains(text, "global/images/") || strings.HasPrefix(text, "family/") {
		isFamily := strings.HasSuffix("/"+text, "/family/"+name)
		return cloud.ParseID(text).Project, name, !isFamily, isFamily
	}
	return strings.TrimSuffix(strings.TrimSuffix(text, name), "/"), name, true, true
}

func inFamily(image, family string, knowsArchitectures bool) bool {
	if !knowsArchitectures {
		return strings.Contains(image, family) || inVendorFamily(image, family)
	}
	for _, marker := range []string{"-amd64", "-arm64"} {
		otherMarker := marker == "-amd64" && strings.Contains(image, "-arm64")
		if !otherMarker && strings.Contains(image, strings.TrimSuffix(family, marker)) {
			return strings.Contains(image, marker) == strings.HasSuffix(family, marker)
		}
	}
	return inVendorFamily(image, family)
}

var (
	ubuntuImage = regexp.MustCompile(`^(ubuntu-(?:minimal-)?\d+)(?:.*(a(?:rm|md)64))?`)
	cosImage    = regexp.MustCompile(`^cos-\d+-`)
	fedoraImage = regexp.MustCompile(`^fedora-coreos(-\d+){4}-gcp-(x86-64|aarch64)$`)
	slesImage   = regexp.MustCompile(`^sles-\d+-\d+-v\d+-x86-64$`)
	sqlImage    = regexp.MustCompile(`^sql-(?:server-)?(\d{4})-([a-z]+)-windows-(?:server-)?(\d{4}(?:-r\d+)?)-dc-v\d+$`)
	sqlEditions = map[string]string{"enterprise": "ent", "standard": "std", "express": "exp"}
)

// inVendorFamily covers the public images whose names do not spell their family.
func inVendorFamily(image, family string) bool {
	if parts := ubuntuImage.FindStringSubmatch(image); parts != nil {
		return family == strings.TrimSuffix(parts[1]+"-lts-"+parts[2], "-")
	}
	if parts := sqlImage.FindStringSubmatch(image); parts != nil {
		return family == "sql-"+cmp.Or(sqlEditions[parts[2]], parts[2])+"-"+parts[1]+"-win-"+parts[3]
	}
	switch {
	case cosImage.MatchString(image):
		return family == cosImage.FindString(image)+"lts"
	case fedoraImage.MatchString(image):
		return strings.HasPrefix(family, "fedora-")
	case slesImage.MatchString(image):
		return strings.HasPrefix(family, "sles-")
	default:
		return strings.Contains(strings.Replace(image, "-dc-", "-", 1), strings.Replace(family, "windows-", "windows-server-", 1))
	}
}
