package repo

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gcedrift/hclgen"
	"gcedrift/internal/terraform/config"
)

var (
	varFileName = regexp.MustCompile(`\.tfvars(\.json)?$`)
	automatic   = regexp.MustCompile(`^(terraform|[^/]*\.auto)\.tfvars(\.json)?$`)
	backendName = regexp.MustCompile(`(?i)\.(tf)?backend$|backend.*\.(hcl|conf|config|cfg|tfvars)$`)
	sampleName  = regexp.MustCompile(`example|sample`)
	// sharedName is that of a variable file which every environment reads before its own.
	sharedName = regexp.MustCompile(`^(common|shared|globals?|base|defaults?)\.`)
	plainWords = regexp.MustCompile(`(?i)[._-]?\b(tfvars|json|tfbackend|backends?|configs?|conf|cfg|hcl|gcs|local|terraform|variables|vars)\b`)
)

// filesBelow lists the variable and backend files of a root that Terraform reads only if told to.
// They are named from the root, and lie up to two folders down, in none that is a module.
func filesBelow(dir string) (varFiles, backendFiles []string) {
	var visit func(folder string, depth int)
	visit = func(folder string, depth int) {
		entries, _ := os.ReadDir(filepath.Join(dir, folder)) // What cannot be read holds none.
		isOther := func(entry fs.DirEntry) bool { return IsModuleFile(entry.Name()) || entry.Name() == config.UnitFile }
		if depth > 0 && slices.ContainsFunc(entries, isOther) {
			return
		}
		for _, entry := range entries {
			switch name := path.Join(folder, entry.Name()); {
			case IsPassedOver(entry.Name()) || sampleName.MatchString(entry.Name()) || automatic.MatchString(name):
			case entry.IsDir() && depth < 2:
				visit(name, depth+1)
			case backendName.MatchString(name):
				backendFiles = append(backendFiles, name)
			case varFileName.MatchString(name):
				varFiles = append(varFiles, name)
			}
		}
	}
	visit("", 0)
	return varFiles, backendFiles
}

// BackendFiles lists the files below a root that look like backend configuration.
func BackendFiles(dir string) []string {
	_, files := filesBelow(dir)
	return files
}

// nameIn guesses the environment that a variable or backend file is for.
func nameIn(file string) string {
	file = filepath.ToSlash(file)
	name := strings.Trim(plainWords.ReplaceAllString(strings.ReplaceAll(path.Base(file), "_", "-"), ""), ".-")
	if name == "" {
		return path.Base(path.Dir(file))
	}
	return name
}

// Undeclared returns the environment blocks that a root seems to lack, as HCL, or "".
func Undeclared(cfg *config.Config) string {
	if declared, err := Environments(cfg.Dir); cfg.Unit != nil || err != nil || len(declared) > 0 {
		return ""
	}
	varFiles, backendFiles := filesBelow(cfg.Dir)
	var shared []string
	byName := map[string]*Environment{}
	named := func(file string) *Environment {
		if byName[nameIn(file)] == nil {
			byName[nameIn(file)] = &Environment{}
		}
		return byName[nameIn(file)]
	}
	isAllRead := len(backendFiles) < 2
	for _, file := range varFiles {
		if isAllRead = isAllRead && cfg.File(cfg.Abs(file)) != nil; sharedName.MatchString(path.Base(file)) {
			shared = append(shared, file)
		} else {
			named(file).VarFiles = append(named(file).VarFiles, file)
		}
	}
	for _, file := range backendFiles {
		named(file).BackendConfig = append(named(file).BackendConfig, file)
	}
	if len(byName) < 2 || isAllRead {
		return ""
	}
	var blocks []string
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		blocks = append(blocks, blockFor(cfg, name, append(slices.Clip(shared), byName[name].VarFiles...), byName[name].BackendConfig))
	}
	return strings.Join(blocks, "\n")
}

func blockFor(cfg *config.Config, name string, varFiles, backendConfig []string) string {
	block := hclgen.Block{Type: "environment", Labels: []string{name}}
	add := func(key string, texts []string) {
		quoted := make([]string, len(texts))
		for i, text := range texts {
			quoted[i] = hclgen.Quote(text)
		}
		if len(texts) > 0 {
			block.Attributes = append(block.Attributes, hclgen.Attribute{Name: key, Expr: "[" + strings.Join(quoted, ", ") + "]"})
		}
	}
	add("var_files", varFiles)
	add("backend_config", backendConfig)
	if len(backendConfig) == 0 {
		block.Attributes = append(block.Attributes, hclgen.Attribute{Name: "workspace", Expr: hclgen.Quote(name)})
		if cfg.Backend.Type != "" {
			block.Comment = "If -backend-config sets its state apart, give backend_config in place of workspace."
		}
	}
	return block.String()
}
