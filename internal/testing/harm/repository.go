package harm

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
)

// repository is a scenario of several roots, environments and workspaces that share files. All use one project.
type repository struct {
	dice
	id    string
	files map[string]string
	// links are symbolic links, and where they lead.
	links   map[string]string
	readers []*reader
	isGit   bool
	// inputs are the variables of the shared module, of which a call must give those without a default.
	inputs []input
}

type input struct {
	setting
	isRequired bool
}

// reader is one state of one root.
type reader struct {
	// name starts the names of its objects.
	name, dir, workspace string
	// varFiles and backendPath are named from dir. backendPath is "" for Terraform's own place.
	varFiles    []string
	backendPath string
	// flags give gcedrift this reader.
	flags []string
}

func (r *reader) statePath() string {
	if r.workspace != "default" {
		return path.Join(r.dir, "terraform.tfstate.d", r.workspace, stateFile)
	}
	return path.Join(r.dir, cmp.Or(r.backendPath, stateFile))
}

// setting is a value that a block needs, with what it may be.
type setting struct {
	name   string
	values []string
}

var settings = []setting{
	{"zone", []string{`"us-central1-a"`, `"us-central1-b"`}},
	{"size", []string{"20", "30"}},
	{"machine_type", []string{`"e2-small"`, `"e2-standard-2"`}},
	{"labels", []string{`{ team = "shop" }`, `{ team = "shop", tier = "back" }`}},
	{"tags", []string{`["web"]`, `["web", "ssh"]`}},
}

var layouts = []option[func(*repository, string)]{
	{"folders", 30, (*repository).folders},
	{"declared environments", 25, func(r *repository, dir string) { r.environments(dir, true) }},
	{"variable files", 15, func(r *repository, dir string) { r.environments(dir, false) }},
	{"workspaces", 20, (*repository).workspaces},
	{"one root", 15, func(r *repository, dir string) { r.root(r.addReaders(dir, "main"), `"`+dir+`-main"`) }},
}

const sharedModule = "modules/app"

func generateRepository(seed uint64, n int) *repository {
	r := &repository{dice: newDice(seed, n, 0), id: fmt.Sprintf("h%03d", n), files: map[string]string{}, links: map[string]string{}}
	r.isGit = r.chance(85)
	r.module()
	draw(r.dice, layouts).value(r, "shop")
	if len(r.readers) == 1 || r.chance(25) {
		draw(r.dice, layouts).value(r, "mail")
		// Outside git, gcedrift sees no further than a root's siblings.
		r.isGit = true
	}
	for name, text := range r.files {
		if path.Ext(name) != ".yaml" {
			r.files[name] = string(hclwrite.Format([]byte(text)))
		}
	}
	return r
}

func (r *repository) project() string { return r.id + "-project" }

func (r *repository) add(file, format string, args ...any) {
	r.files[file] += fmt.Sprintf(format, args...) + "\n"
}

func (r *repository) addReaders(dir string, names ...string) (added []*reader) {
	for _, name := range names {
		added = append(added, &reader{name: strings.Split(dir, "/")[0] + "-" + name, dir: dir, workspace: "default"})
	}
	r.readers = append(r.readers, added...)
	return added
}

func (r *repository) stages() []string {
	return []string{"prod", "dev", "test"}[:oneOf(r.dice, 2, 2, 2, 3)]
}

// resources writes a VM and its disk.
func (r *repository) resources(file, name string, spell func(setting) string) {
	var given []any
	for _, s := range settings {
		given = append(given, spell(s))
	}
	r.add(file, `resource "google_compute_disk" "data" {
project = %[6]q
name = "${%[7]s}-data"
zone = %[1]s
size = %[2]s
}

resource "google_compute_instance" "vm" {
project = %[6]q
name = "${%[7]s}-vm"
zone = %[1]s
machine_type = %[3]s
labels = %[4]s
tags = %[5]s

allow_stopping_for_update = true

boot_disk {
initialize_params {
image = "debian-cloud/debian-12"
}
}

attached_disk {
source = google_compute_disk.data.id
}

network_interface {
network = "default"
}
}
`, append(given, r.project(), name)...)
}

func (r *repository) module() {
	const variables = sharedModule + "/variables.tf"
	r.add(variables, "variable \"name\" {}\n")
	r.resources(sharedModule+"/main.tf", "var.name", func(s setting) string {
		switch roll := r.IntN(100); {
		case roll < 30:
			return s.values[0]
		case roll < 40:
			r.add(variables, "locals {\n%s = %s\n}\n", s.name, s.values[0])
			return "local." + s.name
		case roll < 80:
			r.add(variables, "variable %q {\ndefault = %s\n}\n", s.name, s.values[0])
			r.inputs = append(r.inputs, input{s, false})
		default:
			r.add(variables, "variable %q {}\n", s.name)
			r.inputs = append(r.inputs, input{s, true})
		}
		return "var." + s.name
	})
}

// root writes the folder of some readers. name is the expression for a reader's name.
func (r *repository) root(readers []*reader, name string) {
	dir := readers[0].dir
	file, top := dir+"/main.tf", strings.Repeat("../", strings.Count(dir, "/")+1)
	r.add(file, "locals {\nname = %s\n}\n", name)
	spell := func(s setting) string { return r.spell(readers, s, top) }
	if r.chance(35) {
		r.resources(file, "local.name", spell)
		return
	}
	call := fmt.Sprintf("module \"app\" {\nsource = %q\nname = local.name\n", top+sharedModule)
	for _, in := range r.inputs {
		if in.isRequired || r.chance(40) {
			call += in.name + " = " + spell(in.setting) + "\n"
		}
	}
	r.add(file, "%s}", call)
}

// spell writes a setting somewhere that a root reads, and returns the expression for it.
func (r *repository) spell(readers []*reader, s setting, top string) string {
	dir := readers[0].dir
	variables := dir + "/variables.tf"
	switch roll := r.IntN(100); {
	case roll < 15:
		return s.values[0]
	case roll < 25:
		r.add(variables, "locals {\n%s = %s\n}\n", s.name, s.values[0])
		return "local." + s.name
	case roll < 35 && s.name != "labels":
		if !strings.Contains(r.files["settings.yaml"], s.name) {
			r.add("settings.yaml", "%s: %s", s.name, s.values[0])
		}
		return fmt.Sprintf(`yamldecode(file("${path.module}/%ssettings.yaml")).%s`, top, s.name)
	case roll < 42:
		return fmt.Sprintf("local.name == %q ? %s : %s", readers[0].name, s.values[1], s.values[0])
	case roll < 52:
		r.add(variables, "locals {\n%s_of = {\n%q = %s\n}\n}\n", s.name, oneOf(r.dice, readers...).name, s.values[1])
		return fmt.Sprintf("lookup(local.%s_of, local.name, %s)", s.name, s.values[0])
	}
	r.add(variables, "variable %q {\ndefault = %s\n}\n", s.name, s.values[0])
	if r.chance(25) {
		r.add(dir+"/terraform.tfvars", "%s = %s", s.name, oneOf(r.dice, s.values...))
	}
	isSet := map[string]bool{}
	for _, one := range readers {
		for _, file := range one.varFiles {
			if !isSet[file] && r.chance(40) {
				r.add(path.Join(dir, file), "%s = %s", s.name, oneOf(r.dice, s.values...))
			}
			isSet[file] = true
		}
	}
	return "var." + s.name
}

// folders gives each stage a root, whose files may be links to those of the first.
func (r *repository) folders(top string) {
	isLinked, first := r.chance(25), ""
	for _, stage := range r.stages() {
		dir := top + "/" + stage
		readers := r.addReaders(dir, stage)
		r.add(dir+"/terraform.tfvars", "stage = %q", readers[0].name)
		if first != "" && isLinked {
			r.links[dir+"/main.tf"], r.links[dir+"/variables.tf"] = "../"+first+"/main.tf", "../"+first+"/variables.tf"
			continue
		}
		first = stage
		r.add(dir+"/variables.tf", "variable \"stage\" {}\n")
		r.root(readers, "var.stage")
	}
}

// environments gives one root a variable file and a state for each stage.
func (r *repository) environments(dir string, isDeclared bool) {
	stages, folder := r.stages(), oneOf(r.dice, "", "", "env/")
	var common []string
	if r.chance(35) {
		common = []string{folder + "common.tfvars"}
		r.add(path.Join(dir, common[0]), "# for every stage")
	}
	readers := r.addReaders(dir, stages...)
	for i, one := range readers {
		own, backend := folder+stages[i]+".tfvars", folder+stages[i]+".backend"
		one.varFiles, one.backendPath = append(slices.Clip(common), own), stages[i]+".tfstate"
		r.add(path.Join(dir, own), "stage = %q", one.name)
		r.add(path.Join(dir, backend), "path = %q", one.backendPath)
		one.flags = append(flagsFor(one.varFiles), "--backend-config", backend)
		if isDeclared {
			one.flags = []string{"--environment", stages[i]}
			r.add(dir+"/.gcedrift.hcl", "environment %q {\nvar_files = [\"%s\"]\nbackend_config = [%q]\n}\n",
				stages[i], strings.Join(one.varFiles, `", "`), backend)
		}
	}
	r.add(dir+"/backend.tf", "terraform {\nbackend \"local\" {}\n}")
	r.add(dir+"/variables.tf", "variable \"stage\" {}\n")
	r.root(readers, "var.stage")
}

func (r *repository) workspaces(dir string) {
	stages, hasFiles := r.stages(), r.chance(50)
	readers := r.addReaders(dir, stages...)
	for i, one := range readers {
		if one.workspace = stages[i]; hasFiles {
			one.varFiles = []string{stages[i] + ".tfvars"}
			r.add(path.Join(dir, one.varFiles[0]), "# %s", stages[i])
		}
		one.flags = append(flagsFor(one.varFiles), "--workspace", one.workspace)
	}
	r.root(readers, `"`+dir+`-${terraform.workspace}"`)
}

func flagsFor(varFiles []string) (flags []string) {
	for _, file := range varFiles {
		flags = append(flags, "--var-file", file)
	}
	return flags
}
