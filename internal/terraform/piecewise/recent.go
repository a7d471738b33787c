package piecewise

import (
	"crypto/sha256"
	"runtime"
	"sync"
	"weak"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// recent holds the large files that were parsed, by their digests, for as long as something else does.
var recent sync.Map

type parsed struct {
	path string
	body weak.Pointer[hclsyntax.Body]
}

// once gives an earlier body of the same text and path, or else what parse makes.
func once(text []byte, path string, parse func() *hclsyntax.Body) *hclsyntax.Body {
	digest := sha256.Sum256(text)
	if known, ok := recent.Load(digest); ok && (path == "" || path == known.(parsed).path) {
		if body := known.(parsed).body.Value(); body != nil {
			return body
		}
	}
	body := parse()
	if body != nil {
		entry := parsed{path, weak.Make(body)}
		recent.Store(digest, entry)
		runtime.AddCleanup(body, func(entry parsed) { recent.CompareAndDelete(digest, entry) }, entry)
	}
	return body
}
