package remote

import (
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"mime"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// Bucket is the one bucket that a GCS server has.
const Bucket = "state-bucket"

// GCS is as much of Cloud Storage as the gcs backend uses: objects with
// generations and customer-supplied keys, listing, and uploads in one request.
type GCS struct {
	// Endpoint is the value for storage_custom_endpoint.
	Endpoint string

	mu         sync.Mutex
	objects    map[string]object
	generation int64
}

type object struct {
	Bucket     string `json:"bucket"`
	Name       string `json:"name"`
	Generation int64  `json:"generation,string"`
	Size       int    `json:"size,string"`
	CRC32C     string `json:"crc32c"`

	data      []byte
	keyDigest string
}

const keyDigestHeader = "X-Goog-Encryption-Key-Sha256"

// NewGCS starts a server that stops with the test.
func NewGCS(t testing.TB) *GCS {
	g := &GCS{objects: map[string]object{}, generation: 1_700_000_000_000_000}
	mux := http.NewServeMux()
	for pattern, handler := range map[string]http.HandlerFunc{
		"GET /storage/v1/b/{bucket}/o":                    g.list,
		"GET /storage/v1/b/{bucket}/o/{name...}":          g.get,
		"GET /download/storage/v1/b/{bucket}/o/{name...}": g.get,
		"GET /{bucket}/{name...}":                         g.download,
		"DELETE /storage/v1/b/{bucket}/o/{name...}":       g.remove,
		"POST /upload/storage/v1/b/{bucket}/o":            g.upload,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if r.PathValue("bucket") != Bucket {
				refuse(w, http.StatusNotFound, "The specified bucket does not exist.")
				return
			}
			g.mu.Lock()
			defer g.mu.Unlock()
			handler(w, r)
		})
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	g.Endpoint = server.URL + "/storage/v1/"
	return g
}

// Block returns the HCL that keeps a root's state at PREFIX/WORKSPACE.tfstate.
func (g *GCS) Block(prefix string) string {
	return fmt.Sprintf("terraform {\n  backend \"gcs\" {\n    bucket                  = %q\n    prefix                  = %q\n    storage_custom_endpoint = %q\n  }\n}\n", Bucket, prefix, g.Endpoint)
}

// Get returns an object's text and generation, which is 0 if there is no such object.
func (g *GCS) Get(name string) (text string, generation int64) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return string(g.objects[name].data), g.objects[name].Generation
}

// Put stores an object.
func (g *GCS) Put(name, text string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.store(name, []byte(text), "")
}

// Delete removes an object.
func (g *GCS) Delete(name string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.objects, name)
}

func (g *GCS) store(name string, data []byte, keyDigest string) object {
	g.generation++
	sum := binary.BigEndian.AppendUint32(nil, crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)))
	g.objects[name] = object{Bucket, name, g.generation, len(data), base64.StdEncoding.EncodeToString(sum), data, keyDigest}
	return g.objects[name]
}

func answer(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // a client that has left needs no reply
}

func refuse(w http.ResponseWriter, status int, message string) {
	answer(w, status, map[string]any{"error": map[string]any{"code": status, "message": message}})
}

// meets checks a request's precondition. Generation 0 means that no object exists.
func meets(w http.ResponseWriter, r *http.Request, o object) bool {
	want := r.URL.Query().Get("ifGenerationMatch")
	if want != "" && want != strconv.FormatInt(o.Generation, 10) {
		refuse(w, http.StatusPreconditionFailed, "At least one of the pre-conditions you specified did not hold.")
		return false
	}
	return true
}

func (g *GCS) find(w http.ResponseWriter, r *http.Request) (object, bool) {
	o, ok := g.objects[r.PathValue("name")]
	if !ok {
		refuse(w, http.StatusNotFound, "No such object: "+Bucket+"/"+r.PathValue("name"))
	}
	return o, ok && meets(w, r, o)
}

func (g *GCS) get(w http.ResponseWriter, r *http.Request) {
	if r.URL.Query().Get("alt") == "media" {
		g.download(w, r)
	} else if o, ok := g.find(w, r); ok {
		answer(w, http.StatusOK, o)
	}
}

func (g *GCS) download(w http.ResponseWriter, r *http.Request) {
	o, ok := g.find(w, r)
	if !ok {
		return
	}
	if r.Header.Get(keyDigestHeader) != o.keyDigest {
		refuse(w, http.StatusBadRequest, "The customer-supplied encryption key is missing or does not match the object's.")
		return
	}
	w.Header().Set("X-Goog-Generation", strconv.FormatInt(o.Generation, 10))
	w.Header().Set("X-Goog-Hash", "crc32c="+o.CRC32C)
	w.Header().Set("Content-Length", strconv.Itoa(o.Size))
	_, _ = w.Write(o.data)
}

func (g *GCS) remove(w http.ResponseWriter, r *http.Request) {
	if o, ok := g.find(w, r); ok {
		delete(g.objects, o.Name)
		w.WriteHeader(http.StatusNoContent)
	}
}

func (g *GCS) list(w http.ResponseWriter, r *http.Request) {
	prefix, delimiter := r.URL.Query().Get("prefix"), r.URL.Query().Get("delimiter")
	var listing struct {
		Items    []object `json:"items,omitempty"`
		Prefixes []string `json:"prefixes,omitempty"`
	}
	for _, name := range slices.Sorted(maps.Keys(g.objects)) {
		rest, ok := strings.CutPrefix(name, prefix)
		if !ok {
			continue
		}
		if folder, _, nested := strings.Cut(rest, delimiter); nested && delimiter != "" {
			listing.Prefixes = slices.Compact(append(listing.Prefixes, prefix+folder+delimiter))
		} else {
			listing.Items = append(listing.Items, g.objects[name])
		}
	}
	answer(w, http.StatusOK, listing)
}

func (g *GCS) upload(w http.ResponseWriter, r *http.Request) {
	name, data, err := readUpload(r)
	if err != nil {
		refuse(w, http.StatusBadRequest, "Only whole multipart uploads are served: "+err.Error())
	} else if meets(w, r, g.objects[name]) {
		answer(w, http.StatusOK, g.store(name, data, r.Header.Get(keyDigestHeader)))
	}
}

// readUpload reads the two parts of an upload: the object's metadata, then its bytes.
func readUpload(r *http.Request) (name string, data []byte, err error) {
	_, params, err := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if err != nil {
		return "", nil, err
	}
	parts := multipart.NewReader(r.Body, params["boundary"])
	part, err := parts.NextPart()
	if err != nil {
		return "", nil, err
	}
	var metadata struct{ Name string }
	if err := json.NewDecoder(part).Decode(&metadata); err != nil {
		return "", nil, err
	}
	if part, err = parts.NextPart(); err != nil {
		return "", nil, err
	}
	data, err = io.ReadAll(part)
	return cmp.Or(metadata.Name, r.URL.Query().Get("name")), data, err
}
