package gcpclient

import (
	"bytes"
	"errors"
	"regexp"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// page is one reply, split into objects that are left as they came.
type page struct {
	items []jsontext.Value
	next  string
	// locations are those that an aggregated reply names.
	locations []string
	// unread gives the reason for each location that the reply leaves out.
	unread map[string]string
}

type decoder func(body []byte) (page, error)

var fast = jsontext.AllowDuplicateNames(true)

type warning struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// harmless are the warnings that are advice about the objects listed, or that
// only say that a location has nothing on this page.
var harmless = regexp.MustCompile(`^(NO_RESULTS_ON_PAGE|QUOTA_INFO_UNAVAILABLE|DISK_SIZE_LARGER_THAN_IMAGE_SIZE|` +
	`SINGLE_INSTANCE_PROPERTY_TEMPLATE|(DEPRECATED|EXPERIMENTAL|NEXT_HOP)_\w+|INJECTED_KERNELS_DEPRECATED)?$`)

// hidesObjects assumes the worst of any other warning, since Google adds codes.
func (w warning) hidesObjects() bool { return !harmless.MatchString(w.Code) }

func (w warning) String() string { return strings.TrimSpace(w.Code + " " + w.Message) }

type reply[Items any] struct {
	Items        Items    `json:"items"`
	Next         string   `json:"nextPageToken"`
	Unreachables []string `json:"unreachables"`
	Warning      warning  `json:"warning"`
}

func decodeReply[Items any](body []byte) (Items, page, error) {
	var r reply[Items]
	err := json.Unmarshal(body, &r, fast)
	if err == nil && jsontext.Value(body).Kind() != '{' {
		err = errors.New("not a JSON object")
	}
	result := page{next: r.Next, unread: map[string]string{}}
	for _, name := range r.Unreachables {
		result.unread[locationIn(name)] = "the API reports it unreachable"
	}
	isExplained := len(result.unread) > 0 && (r.Warning.Code == "UNREACHABLE" || r.Warning.Code == "PARTIAL_SUCCESS")
	if r.Warning.hidesObjects() && !isExplained {
		result.unread[""] = r.Warning.String()
	}
	return r.Items, result, err
}

func decodeList(body []byte) (page, error) {
	items, result, err := decodeReply[[]jsontext.Value](body)
	result.items = items
	return result, err
}

func decodeObject(body []byte) (page, error) {
	if object := jsontext.Value(body); object.Kind() != '{' || !object.IsValid(fast) {
		return page{}, errors.New("not a JSON object")
	}
	return page{items: []jsontext.Value{bytes.TrimSpace(body)}}, nil
}

func decodeAggregated(collection string) decoder {
	return func(body []byte) (page, error) {
		locations, result, err := decodeReply[map[string]map[string]jsontext.Value](body)
		for location, members := range locations {
			var items []jsontext.Value
			var w warning
			err = errors.Join(err, decodeIfPresent(members[collection], &items), decodeIfPresent(members["warning"], &w))
			result.items, result.locations = append(result.items, items...), append(result.locations, location)
			if w.hidesObjects() {
				result.unread[location] = w.String()
			}
		}
		return result, err
	}
}

func decodeIfPresent[T any](value jsontext.Value, into *T) error {
	if value == nil {
		return nil
	}
	return json.Unmarshal(value, into, fast)
}

// locationIn finds zones/z or regions/r in a name or link. Failing that it
// returns "", so that the gap is taken to be everywhere.
func locationIn(name string) string {
	parts := strings.Split(name, "/")
	for i, part := range parts[:len(parts)-1] {
		if part == "zones" || part == "regions" {
			return part + "/" + parts[i+1]
		}
	}
	return ""
}

var decoders = sync.Pool{New: func() any { return new(jsontext.Decoder) }}

// textMember returns a string member of a JSON object, reading no further.
func textMember(object []byte, name string) string {
	tokens := decoders.Get().(*jsontext.Decoder)
	defer decoders.Put(tokens)
	tokens.Reset(bytes.NewBuffer(object), fast)
	if open, err := tokens.ReadToken(); err != nil || open.Kind() != '{' {
		return ""
	}
	for tokens.PeekKind() == '"' {
		key, _ := tokens.ReadValue()
		found := len(key) > 2 && string(key[1:len(key)-1]) == name
		value, _ := tokens.ReadValue()
		if found {
			text, _ := jsontext.AppendUnquote(nil, value)
			return string(text)
		}
	}
	return ""
}

// idOf is a link from "projects/" on, or "".
func idOf(link string) string {
	if _, rest, ok := strings.Cut(link, "projects/"); ok {
		return "projects/" + rest
	}
	return ""
}
