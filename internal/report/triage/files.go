package triage

// SettingsFiles lists the files that may hold settings for the root in dir.
func SettingsFiles(dir string) []string { return candidates(dir) }
