package gce

import (
	"regexp"
	"strconv"
	"strings"

	"gcedrift/internal/model/cloud"
	"gcedrift/internal/model/diag"
	"gcedrift/internal/resource/schema"
)

// What Compute rewrites or fills in when it makes a VM.

var customMachine = regexp.MustCompile(`^(?:([a-z]\d[a-z]?)-)?custom-(\d+)-(\d+)$`)

// megabytesPerCPU tells which predefined type a custom one equals.
func megabytesPerCPU(series string) map[string]float64 {
	if series == "n1" {
		return map[string]float64{"highcpu": 921.6, "standard": 3840, "highmem": 6656}
	}
	if series == "n4" || series == "n4d" {
		return map[string]float64{"highcpu": 2048, "standard": 4096, "highmem": 8192}
	}
	return map[string]float64{"highcpu": 1024, "standard": 4096, "highmem": 8192}
}

// isSameMachine holds for a custom machine type and the name that Compute gives it.
func isSameMachine(config, live string) bool {
	config = cloud.Name(config)
	parts := customMachine.FindStringSubmatch(config)
	if parts == nil {
		return false
	}
	series := parts[1]
	if series == "" {
		series = "n1"
	}
	cpus, _ := strconv.ParseFloat(parts[2], 64) // The pattern lets only digits through.
	memory, _ := strconv.ParseFloat(parts[3], 64)
	for shape, perCPU := range megabytesPerCPU(series) {
		if live == series+"-"+shape+"-"+parts[2] && memory == cpus*perCPU {
			return true
		}
	}
	return config == "n1-"+live
}

var defaultAccount = because(`Compute turns "default" into the account's address`, func(c schema.Change) bool {
	return c.Config.Text() == "default" && strings.HasSuffix(c.Live.Text(), "-compute@developer.gserviceaccount.com")
})

var automaticPlatform = because("Compute reports no value for Automatic", func(c schema.Change) bool {
	return strings.EqualFold(c.Config.Text(), "automatic") && c.Live.IsEmpty()
})

var noRevocationAction = because("NONE and no value are the same to Compute, but not to the provider", func(c schema.Change) bool {
	return c.Config.Text()+c.Live.Text() == "NONE"
})

// filledInForSpot is the rule for a setting that Compute gives every Spot VM.
func filledInForSpot(filled string) endless {
	return because("Compute sets it for every Spot VM", func(c schema.Change) bool {
		return c.Config.IsEmpty() && c.Live.Text() == filled &&
			c.Block.Config.Attr("provisioning_model").Text() == "SPOT" && c.Block.Live.Attr("provisioning_model").Text() == "SPOT"
	})
}

var addressByLink = because("Compute turns a link to a static address into the address", func(c schema.Change) bool {
	reserved := ReservationOf(c.Cloud, cloud.ParseID(c.ID).Project, c.Live.Text())
	return reserved != "" && namesSameObject(c, c.Config.Text(), reserved)
})

var withLocalSSDs = regexp.MustCompile(`-lssd|^z3-|^a2-ultragpu-|^a[34]x?-`)

var bundledDisks = because("Compute gives this machine type its own local SSDs", func(c schema.Change) bool {
	machine := c.Resource.Live.Attr("machine_type").Text()
	return withLocalSSDs.MatchString(machine) && cloud.Name(c.Resource.Config.Attr("machine_type").Text()) == machine && !c.Live.IsEmpty()
})

// misreadImage is the rule for a disk that was made from the configured image
// or family, although the provider cannot tell that from the names.
func misreadImage(c schema.Change) string {
	image := cloud.ParseID(c.Live.Text())
	project, name, mayBeImage, mayBeFamily := parseImage(c.Config.Text())
	if name == "" || image.Name == "" {
		return ""
	}
	if project != "" && imageProjects[project] != image.Project && !isProject(c.Cloud, project, image.Project) {
		return ""
	}
	if mayBeImage && name == image.Name {
		return otherSpelling
	}
	// A name is an image's if there is such an image.
	if namesake := (cloud.ID{Project: image.Project, Scope: "global", Collection: "images", Name: name}); !mayBeFamily ||
		(mayBeImage && c.Cloud.Has(namesake.String())) {
		return ""
	}
	const reason = "this release of the provider cannot tell from the image's name that it is in the configured family"
	object, wasRead := c.Cloud.Find(image.String())
	if object.Attr("family").Text() == name || ((!wasRead || object.IsNull()) && rulesOf(schema.Version{}).inFamily(image.Name, name)) {
		return reason
	}
	return ""
}

// ignoreMisreadImage keeps the family in the configuration, for the next disk.
func ignoreMisreadImage(c schema.Change) []string {
	if reason := misreadImage(c); reason == "" || reason == otherSpelling {
		return nil
	}
	return []string{"image"}
}

// passingStatus holds while a VM is in a state that desired_status cannot ask for.
func passingStatus(v schema.Version) func(schema.Change) string {
	return func(c schema.Change) string {
		switch status := c.Live.Text(); {
		case status == "", status == "RUNNING", status == "TERMINATED", status == "SUSPENDED" && v.Since("6.5"):
			return ""
		case status == "SUSPENDED":
			return "the VM is suspended, which desired_status cannot say before provider 6.5"
		default:
			return "the VM is " + status + " for now, which desired_status cannot say"
		}
	}
}

// PassingStatus is the status of a VM or disk that is on its way to another, or "".
func PassingStatus(object cloud.Object) string {
	switch status := object.API.Attr("status").Text(); status {
	case "PROVISIONING", "STAGING", "PENDING_STOP", "STOPPING", "SUSPENDING", "REPAIRING", "CREATING", "RESTORING", "DELETING":
		return status
	}
	return ""
}

func warnOfPreemption(c schema.Change) *diag.Advice {
	scheduling := c.Resource.Live.Get("scheduling.0")
	isSpot := scheduling.Attr("preemptible").True() || scheduling.Attr("provisioning_model").Text() == "SPOT"
	if c.Live.Text() != "TERMINATED" || !isSpot {
		return nil
	}
	return &diag.Advice{Text: "this VM may have been preempted, and adopting keeps it stopped. If it should run, start it instead"}
}
