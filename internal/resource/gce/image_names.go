package gce

import (
	"cmp"
	"regexp"
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/resource/schema"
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
	rules := rulesOf(v)
	return func(config, state string) bool {
		image := cloud.ParseID(state)
		if image.Collection != "images" || !strings.HasPrefix(state, "https://") {
			return false
		}
		project, name, mayBeImage, mayBeFamily := parseImage(config)
		if project != "" && cmp.Or(imageProjects[project], project) != image.Project {
			return false
		}
		return (mayBeImage && name == image.Name) || (mayBeFamily && rules.inFamily(image.Name, name))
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

// familyRules are the ways in which a release tells an image's family.
type familyRules struct{ cos, arm, amd, ubuntuAMD, fedoraAndSUSE, fedoraLetters bool }

func rulesOf(v schema.Version) familyRules {
	return familyRules{
		cos: v.Since("3.60"), arm: v.Since("4.31"), amd: v.Since("4.44"), ubuntuAMD: v.Since("5.35"),
		fedoraAndSUSE: v.Since("7.13"), fedoraLetters: v.Since("7.45"),
	}
}

func (r familyRules) inFamily(image, family string) bool {
	spelledWith := func(marker string) bool { return strings.Contains(image, strings.TrimSuffix(family, marker)) }
	agreesOn := func(marker string) bool { return strings.Contains(image, marker) == strings.HasSuffix(family, marker) }
	switch {
	case r.amd && !strings.Contains(image, "-arm64") && spelledWith("-amd64"):
		return agreesOn("-amd64")
	case r.arm && spelledWith("-arm64"):
		return agreesOn("-arm64")
	default:
		return strings.Contains(image, family) || r.inVendorFamily(image, family)
	}
}

var (
	ubuntuImage = regexp.MustCompile(`^(ubuntu-(?:minimal-)?\d+)(?:.*(a(?:rm|md)64))?`)
	cosImage    = regexp.MustCompile(`^cos-\d+-`)
	fedoraImage = regexp.MustCompile(`^fedora-coreos(?:-\d+){3}-(?:\d+|([a-zA-Z0-9]+))-gcp-(?:x86-64|aarch64)$`)
	slesImage   = regexp.MustCompile(`^sles-\d+-\d+-v\d+-x86-64$`)
	sqlImage    = regexp.MustCompile(`^sql-(?:server-)?(\d{4})-([a-z]+)-windows-(?:server-)?(\d{4}(?:-r\d+)?)-dc-v\d+$`)
	sqlEditions = map[string]string{"enterprise": "ent", "standard": "std", "express": "exp"}
)

// inVendorFamily covers the public images whose names do not spell their family.
func (r familyRules) inVendorFamily(image, family string) bool {
	if parts := ubuntuImage.FindStringSubmatch(image); parts != nil {
		if (parts[2] == "arm64" && !r.arm) || (parts[2] == "amd64" && !r.ubuntuAMD) {
			parts[2] = ""
		}
		return family == strings.TrimSuffix(parts[1]+"-lts-"+parts[2], "-")
	}
	if parts := sqlImage.FindStringSubmatch(image); parts != nil {
		return family == "sql-"+cmp.Or(sqlEditions[parts[2]], parts[2])+"-"+parts[1]+"-win-"+parts[3]
	}
	switch fedora := fedoraImage.FindStringSubmatch(image); {
	case r.cos && cosImage.MatchString(image):
		return family == cosImage.FindString(image)+"lts"
	case r.fedoraAndSUSE && fedora != nil && (fedora[1] == "" || r.fedoraLetters):
		return strings.HasPrefix(family, "fedora-")
	case r.fedoraAndSUSE && slesImage.MatchString(image):
		return strings.HasPrefix(family, "sles-")
	default:
		return strings.Contains(strings.Replace(image, "-dc-", "-", 1), strings.Replace(family, "windows-", "windows-server-", 1))
	}
}
