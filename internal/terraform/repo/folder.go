package repo

import (
	"os"
	"path/filepath"

	"gcedrift/internal/model/shell"
	"gcedrift/internal/terraform/config"
)

// FolderOf says how a script finds a root, whose folder is absolute, in any checkout.
func FolderOf(dir string) shell.Folder {
	folder, top := shell.Folder{Path: dir}, Top(dir)
	entries, _ := os.ReadDir(dir) // Without a file to know it by, the path has to do.
	for _, entry := range entries {
		// An override or a generated file may be missing from another checkout.
		isMarked := folder.Mark == config.UnitFile || folder.Mark == "main.tf"
		if top != "" && !isMarked && (IsModuleFile(entry.Name()) || entry.Name() == config.UnitFile) {
			fromTop, _ := filepath.Rel(top, dir) // It lies within.
			folder.FromTop, folder.Mark = filepath.ToSlash(fromTop), entry.Name()
		}
	}
	return folder
}
