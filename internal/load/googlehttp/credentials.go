// Package googlehttp signs and retries requests to Google's APIs.
package googlehttp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"cloud.google.com/go/auth"
	"cloud.google.com/go/auth/credentials"
	"cloud.google.com/go/auth/credentials/impersonate"
	"github.com/mitchellh/go-homedir"
)

// Identity says whom to sign in as. With neither AccessToken nor Credentials,
// Application Default Credentials are used.
type Identity struct {
	// AccessToken and Credentials are each a path or the text itself.
	AccessToken string
	Credentials string
	Impersonate string
	Delegates   []string
	// QuotaProject is the only project that is charged. Like the provider, this
	// passes over a key's quota_project_id, whose use takes a further permission.
	QuotaProject string
}

// errSignIn marks a failure to get a token.
var errSignIn = errors.New("cannot sign in to Google")

// Impersonating needs this scope on the caller's own token.
const platformScope = "https://www.googleapis.com/auth/cloud-platform"

// Transport signs requests with a token for one OAuth scope.
func Transport(identity Identity, scope string) (http.RoundTripper, error) {
	creds, err := identity.credentials(scope)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errSignIn, err)
	}
	base := http.DefaultTransport.(*http.Transport).Clone()
	base.MaxIdleConnsPerHost = base.MaxIdleConns
	return &signer{creds, identity.QuotaProject, base}, nil
}

func (i Identity) credentials(scope string) (*auth.Credentials, error) {
	if i.Impersonate == "" {
		return i.ownCredentials(scope)
	}
	own, err := i.ownCredentials(platformScope)
	if err != nil {
		return nil, err
	}
	return impersonate.NewCredentials(&impersonate.CredentialsOptions{
		TargetPrincipal: i.Impersonate, Delegates: i.Delegates, Scopes: []string{scope}, Credentials: own,
	})
}

func (i Identity) ownCredentials(scope string) (*auth.Credentials, error) {
	creds, err := i.findCredentials(scope)
	if err != nil {
		return nil, err
	}
	var key struct {
		Universe string `json:"universe_domain"`
	}
	if json.Unmarshal(creds.JSON(), &key) == nil && IsOtherUniverse(key.Universe) {
		return nil, errors.New("the key has its own universe_domain, which gcedrift does not support")
	}
	return creds, nil
}

func (i Identity) findCredentials(scope string) (*auth.Credentials, error) {
	options := &credentials.DetectOptions{Scopes: []string{scope}}
	switch {
	case i.AccessToken != "":
		token, err := PathOrContents(i.AccessToken)
		return auth.NewCredentials(&auth.CredentialsOptions{TokenProvider: fixedToken(token)}), err
	case i.Credentials != "":
		text, err := PathOrContents(i.Credentials)
		if err != nil {
			return nil, err
		}
		var key struct{ Type credentials.CredType }
		if json.Unmarshal([]byte(text), &key) != nil || key.Type == "" {
			// The value may be a damaged key, so it is not shown.
			return nil, errors.New("the credentials (GOOGLE_CREDENTIALS, or `credentials` in the configuration) " +
				"are neither a JSON key nor the path of one")
		}
		return credentials.NewCredentialsFromJSON(key.Type, []byte(text), options)
	}
	creds, err := credentials.DetectDefault(options)
	if err != nil {
		return nil, fmt.Errorf("%w; run `gcloud auth application-default login`, "+
			"or set GOOGLE_CREDENTIALS or GOOGLE_OAUTH_ACCESS_TOKEN", err)
	}
	return creds, nil
}

// HasDefaultCredentials reports within seconds whether Application Default
// Credentials are set up. A file counts even if it is broken, so that the fault
// is reported; a metadata server counts only if it hands out a token.
func HasDefaultCredentials(ctx context.Context, scope string) bool {
	creds, err := credentials.DetectDefault(&credentials.DetectOptions{Scopes: []string{scope}})
	if err != nil {
		// The library has no error value for this.
		return !strings.Contains(err.Error(), "could not find default credentials")
	}
	if len(creds.JSON()) > 0 {
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	_, err = creds.Token(ctx)
	return err == nil
}

// PathOrContents returns the text of the file that value names, or else value,
// which is how Terraform takes keys and tokens.
func PathOrContents(value string) (string, error) {
	path, _ := homedir.Expand(value)
	if _, err := os.Stat(path); err == nil {
		data, err := os.ReadFile(path)
		return string(bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\ufeff")))), err
	}
	return strings.TrimSpace(value), nil
}

type fixedToken string

func (t fixedToken) Token(context.Context) (*auth.Token, error) {
	return &auth.Token{Value: string(t)}, nil
}

type signer struct {
	tokens       auth.TokenProvider
	quotaProject string
	next         http.RoundTripper
}

func (s *signer) RoundTrip(request *http.Request) (*http.Response, error) {
	token, err := s.tokens.Token(request.Context())
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errSignIn, err)
	}
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+token.Value)
	if s.quotaProject != "" {
		request.Header.Set("X-Goog-User-Project", s.quotaProject)
	}
	return s.next.RoundTrip(request)
}
