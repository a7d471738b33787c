package tfplan

import (
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxSize is many times that of a plan of 10,000 VMs and their disks.
const maxSize = 1 << 30

// Form is how a plan is stored.
type Form int

// Only Terraform can read a Saved plan, and only OpenTofu an Encrypted one.
const (
	JSON Form = iota
	Saved
	Encrypted
)

// errTooLarge is for a file that Load does not read to its end.
var errTooLarge = errors.New("it is larger than 1 GiB, the most that gcedrift reads")

// Load reads a plan in any form. JSON comes back as UTF-8, however a shell has saved it.
func Load(source io.Reader) ([]byte, Form, error) {
	data, err := io.ReadAll(io.LimitReader(source, maxSize+1))
	switch {
	case err != nil:
		return nil, JSON, err
	case len(data) > maxSize:
		return nil, JSON, errTooLarge
	case bytes.HasPrefix(data, []byte("PK")):
		return data, Saved, nil
	case bytes.Contains(data[max(0, len(data)-64):], []byte(`"encryption_version"`)):
		return data, Encrypted, nil
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return data, JSON, err
}
