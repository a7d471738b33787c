package packed

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestEveryTextComesBackAsItWas(t *testing.T) {
	random := rand.NewChaCha8([32]byte{1})
	noise := func(size int) []byte {
		text := make([]byte, size)
		_, _ = random.Read(text) // It never fails.
		return text
	}
	for _, count := range []int{0, 1, fewest - 1, fewest, batch + 1, batch + fewest} {
		for _, sizes := range [][]int{{0}, {1, 2}, {0, 5, 900}, {300, 300, 300, 300, 300, 300, 70_000}} {
			var texts [][]byte
			for i := range count {
				size := sizes[i%len(sizes)]
				texts = append(texts, append(bytes.Repeat([]byte("ab"), size/2), noise(size%7)...))
			}
			var buffer []byte
			for i, text := range Alike(texts) {
				if buffer = text.Into(buffer); !bytes.Equal(buffer, texts[i]) || !bytes.Equal(text.Bytes(), texts[i]) {
					t.Fatalf("text %d of %d with sizes %v changed", i, count, sizes)
				}
			}
		}
	}
	for _, size := range []int{0, 1, pieceSize, pieceSize + 1, fewest*pieceSize + 5} {
		for _, text := range [][]byte{noise(size), bytes.Repeat([]byte("x"), size)} {
			if !bytes.Equal(Long(text).Bytes(), text) {
				t.Errorf("a document of %d bytes changed", size)
			}
		}
	}
}

func TestAFleetShrinksAndItsTextsAreLetGo(t *testing.T) {
	var shared strings.Builder
	for i := range 100 {
		fmt.Fprintf(&shared, `"attribute_%d": "",`, i*i)
	}
	var texts [][]byte
	for i := range 200 {
		texts = append(texts, fmt.Appendf(nil, `{%s "name": "vm-%d"}`, &shared, i))
	}
	want, all := string(texts[7]), Alike(texts)
	if size := len(all[7].data); size > len(want)/10 {
		t.Errorf("%d bytes became %d", len(want), size)
	}
	for _, text := range texts {
		clear(text)
	}
	if got := string(all[7].Bytes()); got != want {
		t.Errorf("got %q", got)
	}
}
