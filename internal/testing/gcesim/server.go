package gcesim

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"strconv"
	"strings"
)

const maxRequestBytes = 16 << 20

// ServeHTTP serves /compute/v1/, /compute/beta/ and gcloud's batches. It refuses
// everything else, so it can stand in for a proxy and for the metadata server
// to keep a program on loopback.
func (s *Sim) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxRequestBytes)
	switch {
	case r.Method == http.MethodConnect || r.URL.IsAbs():
		respond(w, reply{err: &Error{http.StatusForbidden, "forbidden", "The simulator is not a proxy."}})
	case strings.HasPrefix(r.URL.Path, "/batch"):
		s.serveBatch(w, r)
	default:
		answer, cut := s.serve(r)
		if cut {
			cutShort(w, answer)
		}
		respond(w, answer)
	}
}

func (r reply) wire() (status int, body []byte) {
	if r.err != nil {
		return r.err.Status, r.err.body()
	}
	return http.StatusOK, r.body
}

func writeHeader(w http.ResponseWriter, status, length int) {
	w.Header().Set("Content-Type", "application/json; charset=UTF-8")
	w.Header().Set("Content-Length", strconv.Itoa(length))
	w.WriteHeader(status)
}

func respond(w http.ResponseWriter, answer reply) {
	status, body := answer.wire()
	writeHeader(w, status, len(body))
	_, _ = w.Write(body) // a client that has left needs no reply
}

// cutShort sends half of a reply and drops the connection.
func cutShort(w http.ResponseWriter, answer reply) {
	status, body := answer.wire()
	writeHeader(w, status, len(body))
	_, _ = w.Write(body[:len(body)/2])
	_ = http.NewResponseController(w).Flush()
	panic(http.ErrAbortHandler)
}

func (s *Sim) serve(r *http.Request) (answer reply, cut bool) {
	apiPath, isAPI := strings.CutPrefix(r.URL.Path, "/compute/")
	version, apiPath, _ := strings.Cut(apiPath, "/")
	if !isAPI || (version != "v1" && version != "beta") {
		return reply{err: &Error{http.StatusNotFound, "notFound", "The simulator serves only the Compute API."}}, false
	}
	token, _ := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	request := Request{
		Method: r.Method, Path: apiPath, Query: r.URL.Query(), Token: token, Write: r.Method != http.MethodGet,
		UserAgent: r.UserAgent(), UserProject: r.Header.Get("X-Goog-User-Project"),
	}
	c, refusal := readCall(r, request)
	if c != nil {
		request.Write, request.Permission = c.writes(), c.permission()
	}
	fault := s.traffic.faultFor(request)
	switch {
	case refusal != nil:
		answer.err = refusal
	case fault.Error != nil:
		answer.err = fault.Error
	default:
		answer = s.execute(c)
	}
	if version == "beta" {
		answer.body = bytes.ReplaceAll(answer.body, []byte(linkPrefix), []byte("https://www.googleapis.com/compute/beta/"))
	}
	// Providers 4 and 5 manage firewall policies through a library that polls an operation at its own link.
	if strings.Contains(request.UserAgent, "DeclarativeClientLib") && bytes.Contains(answer.body, []byte(`"compute#operation"`)) {
		answer.body = bytes.ReplaceAll(answer.body, []byte(`"selfLink":"`+linkPrefix), []byte(`"selfLink":"http://`+r.Host+"/compute/v1/"))
	}
	request.Status, _ = answer.wire()
	request.Items = answer.items
	s.traffic.finish(r.Context(), request, fault.Delay)
	return answer, fault.Cut
}

func readCall(r *http.Request, request Request) (*call, *Error) {
	if request.Token == "" {
		return nil, &Error{http.StatusUnauthorized, "required", "Request is missing required authentication credential."}
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, invalid("Cannot read the request: %v", err)
	}
	c, refusal := parseCall(r.Method, request.Path, request.Query, body)
	if c != nil {
		c.user = strings.TrimSuffix(request.Token, "-token") + "@example.com"
	}
	return c, refusal
}

// serveBatch answers a multipart batch, in which gcloud sends calls on several objects.
func (s *Sim) serveBatch(w http.ResponseWriter, r *http.Request) {
	// gcloud's boundary holds "=", which mime.ParseMediaType refuses unquoted.
	_, boundary, _ := strings.Cut(r.Header.Get("Content-Type"), "boundary=")
	parts := multipart.NewReader(r.Body, strings.Trim(boundary, `"`))
	var body bytes.Buffer
	replies := multipart.NewWriter(&body)
	for {
		part, err := parts.NextPart()
		if err == io.EOF { //nolint:errorlint // a wrapped EOF means a truncated batch
			break
		}
		if err == nil {
			err = s.servePart(r, part, replies)
		}
		if err != nil {
			respond(w, reply{err: invalid("Cannot read the batch: %v", err)})
			return
		}
	}
	_ = replies.Close() // writes to memory
	w.Header().Set("Content-Type", "multipart/mixed; boundary="+replies.Boundary())
	_, _ = w.Write(body.Bytes())
}

func (s *Sim) servePart(batch *http.Request, part *multipart.Part, replies *multipart.Writer) error {
	text := bufio.NewReader(part)
	inner, err := http.ReadRequest(text)
	if err != nil {
		return err
	}
	if inner.ContentLength == 0 {
		inner.Body = io.NopCloser(text)
	}
	if inner.Header.Get("Authorization") == "" {
		inner.Header.Set("Authorization", batch.Header.Get("Authorization"))
	}
	answer, _ := s.serve(inner.WithContext(batch.Context()))
	out, err := replies.CreatePart(textproto.MIMEHeader{
		"Content-Type": {"application/http"},
		"Content-Id":   {"<response-" + strings.TrimPrefix(part.Header.Get("Content-Id"), "<")},
	})
	if err != nil {
		return err
	}
	status, body := answer.wire()
	_, err = fmt.Fprintf(out, "HTTP/1.1 %d %s\r\nContent-Type: application/json; charset=UTF-8\r\n\r\n%s", status, http.StatusText(status), body)
	return err
}
