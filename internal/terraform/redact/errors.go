package redact

import (
	"regexp"
	"slices"
	"strings"

	"gcedrift/internal/model/secret"
)

// Messages masks the text of errors, which can quote any secret.
type Messages struct {
	masker *secret.Masker
	// lines maps each line of the configuration, trimmed, to how it may be shown.
	lines map[string]string
}

// NewMessages knows the secrets of each form of a configuration.
func NewMessages(all ...*Secrets) *Messages {
	m := &Messages{lines: map[string]string{}}
	var texts []string
	for _, s := range all {
		texts = append(texts, s.written()...)
		for _, path := range s.config.Files() {
			content := s.config.File(path).Bytes
			masked := strings.Split(s.Mask(path, content), "\n")
			for i, line := range strings.Split(string(content), "\n") {
				// Of two lines that read alike, the one with a secret decides.
				if line, shown := trimmed(line), trimmed(masked[i]); shown != line || m.lines[line] == "" {
					m.lines[line] = shown
				}
			}
		}
	}
	// Terraform wraps its sentences, and a secret with them.
	for _, text := range texts {
		texts = append(texts, slices.DeleteFunc(strings.Fields(text), func(word string) bool { return len(word) < secret.Shortest })...)
	}
	slices.Sort(texts)
	m.masker = secret.NewMasker(slices.Compact(texts))
	return m
}

func trimmed(line string) string { return strings.TrimSpace(strings.TrimPrefix(line, "\ufeff")) }

// written lists the secrets' texts, with those in the data files that feed one.
func (s *Secrets) written() (texts []string) {
	for text := range s.texts {
		texts = append(texts, text)
	}
	seen := map[string]bool{}
	for _, r := range s.reads {
		paths, _ := s.filesOf(r)
		for _, path := range paths {
			if seen[path] {
				continue
			}
			seen[path] = true
			content, _ := s.config.Read(path) // What cannot be read is not quoted either.
			for _, span := range s.inData(path, content) {
				texts = append(texts, strings.Trim(string(content[span.Start:span.End]), `"'`))
			}
		}
	}
	return texts
}

// Terraform quotes source lines by number, and then the values that they read.
var (
	sourceLine = regexp.MustCompile(`(?m)^((?:│)? +\d+: *)(\S.*?)\r?$`)
	valueLine  = regexp.MustCompile(`(?m)^([│ ]+│ (\S+) is )(["\d-].*)$`)
	assignment = regexp.MustCompile(`^("?([\w-]+)"? *[=:] *)\S.*`)
)

// Mask hides the secrets in a message. A source line that is in no known file is hidden whole.
func (m *Messages) Mask(message string) string {
	return m.masker.Mask(maskQuotes(message, func(line string) string {
		if shown, ok := m.lines[trimmed(line)]; ok {
			return shown
		}
		return secret.Mask
	}))
}

// MaskByName is for a message from before any configuration was read. It hides what is named like a secret.
func MaskByName(message string) string {
	return maskQuotes(message, func(line string) string {
		parts := assignment.FindStringSubmatch(line)
		if parts != nil && (names{}).reachOf(parts[2]) != 0 && !strings.Contains(line, secret.Mask) {
			return parts[1] + secret.Mask
		}
		return line
	})
}

func maskQuotes(message string, show func(line string) string) string {
	message = sourceLine.ReplaceAllStringFunc(message, func(line string) string {
		parts := sourceLine.FindStringSubmatch(line)
		return parts[1] + show(parts[2])
	})
	return valueLine.ReplaceAllStringFunc(message, func(line string) string {
		parts := valueLine.FindStringSubmatch(line)
		if name := strings.TrimRight(parts[2], `"]`); (names{}).reachOf(name[strings.LastIndexAny(name, `."`)+1:]) != 0 {
			return parts[1] + secret.Mask
		}
		return line
	})
}
