package survey

import (
	"strconv"
	"strings"

	"gcedrift/internal/model/addr"
)

// addressReader parses the addresses of a state, where most differ from the one before only by a plain key.
type addressReader struct {
	last addr.Instance
	// block is the text of last without its key, or "" if it has none.
	block string
}

func (r *addressReader) parse(text string) (addr.Instance, error) {
	if rest, isSibling := strings.CutPrefix(text, r.block); isSibling && r.block != "" {
		if key := plainKey(rest); key.String() == rest {
			r.last.Key = key
			return r.last, nil
		}
	}
	address, err := addr.Parse(text)
	r.last, r.block = address, ""
	if block, isAsWritten := strings.CutSuffix(text, address.Key.String()); isAsWritten && !address.Key.IsZero() {
		r.block = block
	}
	return address, err
}

// plainKey guesses the key in brackets. It is right if it is written the same way.
func plainKey(text string) addr.Key {
	inner := strings.Trim(text, "[]")
	if index, err := strconv.ParseUint(inner, 10, 31); err == nil {
		return addr.IntKey(int(index))
	}
	// HCL normalises what is not ASCII.
	if strings.ContainsFunc(inner, func(r rune) bool { return r < ' ' || r > '~' }) {
		return addr.Key{}
	}
	return addr.StringKey(strings.Trim(inner, `"`))
}
