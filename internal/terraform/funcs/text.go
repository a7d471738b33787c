package funcs

import (
	"bytes"
	"compress/gzip"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"net/url"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"
)

var textFuncs = func() table {
	funcs := table{
		"base64decode":     ofStrings(cty.String, base64Decode, "str"),
		"base64gunzip":     ofStrings(cty.String, base64Gunzip, "str"),
		"base64gzip":       ofStrings(cty.String, base64Gzip, "str"),
		"endswith":         predicate(strings.HasSuffix),
		"replace":          ofStrings(cty.String, replace, "str", "substr", "replace"),
		"startswith":       predicate(strings.HasPrefix),
		"strcontains":      predicate(strings.Contains),
		"textdecodebase64": ofStrings(cty.String, textDecode, "source", "encoding"),
		"textencodebase64": ofStrings(cty.String, textEncode, "string", "encoding"),
		"timecmp":          ofStrings(cty.Number, compareTimes, "timestamp_a", "timestamp_b"),
		"urldecode":        ofStrings(cty.String, urlDecode, "str"),
	}
	for name, digest := range digests {
		funcs[name] = ofStrings(cty.String, func(args []string) (cty.Value, error) { return digest([]byte(args[0])) }, "str")
	}
	return funcs
}()

// digests each make two functions: one of a string, and one of a file.
var digests = map[string]func([]byte) (cty.Value, error){
	"base64sha256": digest(sha256.New, base64.StdEncoding.EncodeToString),
	"base64sha512": digest(sha512.New, base64.StdEncoding.EncodeToString),
	"md5":          digest(md5.New, hex.EncodeToString),
	"sha1":         digest(sha1.New, hex.EncodeToString),
	"sha256":       digest(sha256.New, hex.EncodeToString),
	"sha512":       digest(sha512.New, hex.EncodeToString),
}

func digest(newHash func() hash.Hash, encode func([]byte) string) func([]byte) (cty.Value, error) {
	return func(data []byte) (cty.Value, error) {
		h := newHash()
		h.Write(data)
		return cty.StringVal(encode(h.Sum(nil))), nil
	}
}

func predicate(test func(text, part string) bool) function.Function {
	return ofStrings(cty.Bool, func(args []string) (cty.Value, error) {
		return cty.BoolVal(test(args[0], args[1])), nil
	}, "str", "substr")
}

// replace takes a search string between slashes as a regular expression.
func replace(args []string) (cty.Value, error) {
	text, search, replacement := args[0], args[1], args[2]
	if len(search) > 1 && search[0] == '/' && search[len(search)-1] == '/' {
		return stdlib.RegexReplace(cty.StringVal(text), cty.StringVal(search[1:len(search)-1]), cty.StringVal(replacement))
	}
	return cty.StringVal(strings.ReplaceAll(text, search, replacement)), nil
}

func base64Of(data []byte) (cty.Value, error) {
	return cty.StringVal(base64.StdEncoding.EncodeToString(data)), nil
}

// base64Decode replaces the library's, which logs what it cannot decode.
func base64Decode(args []string) (cty.Value, error) {
	data, err := base64.StdEncoding.DecodeString(args[0])
	if err != nil || !utf8.Valid(data) {
		return cty.NilVal, errors.New("the argument is not UTF-8 text in base64")
	}
	return cty.StringVal(string(data)), nil
}

func base64Gzip(args []string) (cty.Value, error) {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err := io.WriteString(writer, args[0])
	// Terraform's output holds the empty block that a flush adds.
	if err := errors.Join(err, writer.Flush(), writer.Close()); err != nil {
		return cty.NilVal, err
	}
	return base64Of(packed.Bytes())
}

func base64Gunzip(args []string) (cty.Value, error) {
	reader, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(args[0])))
	if err != nil {
		return cty.NilVal, err
	}
	text, err := io.ReadAll(io.LimitReader(reader, MaxFileSize+1))
	if len(text) > MaxFileSize {
		return cty.NilVal, errTooLarge
	}
	return cty.StringVal(string(text)), err
}

func charset(name string) (encoding.Encoding, error) {
	found, err := ianaindex.IANA.Encoding(name)
	if err != nil || found == nil {
		return nil, function.NewArgErrorf(1, "%q is not a supported IANA encoding", name)
	}
	return found, nil
}

func textEncode(args []string) (cty.Value, error) {
	target, err := charset(args[1])
	if err != nil {
		return cty.NilVal, err
	}
	data, err := target.NewEncoder().Bytes([]byte(args[0]))
	if err != nil {
		return cty.NilVal, fmt.Errorf("the string has characters that %s lacks", args[1])
	}
	return base64Of(data)
}

func textDecode(args []string) (cty.Value, error) {
	source, err := charset(args[1])
	if err != nil {
		return cty.NilVal, err
	}
	data, err := base64.StdEncoding.DecodeString(args[0])
	if err != nil {
		return cty.NilVal, function.NewArgError(0, err)
	}
	text, err := source.NewDecoder().Bytes(data)
	if err != nil || bytes.ContainsRune(text, utf8.RuneError) {
		return cty.NilVal, fmt.Errorf("the data is not valid %s", args[1])
	}
	return cty.StringVal(string(text)), nil
}

func compareTimes(args []string) (cty.Value, error) {
	a, errA := time.Parse(time.RFC3339, args[0])
	b, errB := time.Parse(time.RFC3339, args[1])
	if errA != nil || errB != nil {
		return cty.NilVal, errors.New("both arguments must be RFC 3339 timestamps")
	}
	return cty.NumberIntVal(int64(a.Compare(b))), nil
}

func urlDecode(args []string) (cty.Value, error) {
	text, err := url.QueryUnescape(args[0])
	return cty.StringVal(text), err
}
