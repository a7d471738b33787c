package backend

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path"
	"strings"

	"google.golang.org/api/option"
	"google.golang.org/api/storage/v1"

	"gcedrift/internal/load/googlehttp"
	"gcedrift/internal/model/environ"
)

const (
	stateSuffix     = ".tfstate"
	storageEndpoint = "https://storage.googleapis.com/storage/v1/"
)

// prefix is cleaned as Terraform cleans the name of a state, so "./a//b" is "a/b/".
func (s Source) prefix() string {
	prefix := path.Clean(strings.TrimLeft(s.Settings["prefix"], "/"))
	if prefix == "." {
		return ""
	}
	return prefix + "/"
}

// setting is a backend argument, or else the first of its variables that is set.
func (s Source) setting(name string, variables ...string) string {
	value := s.Settings[name]
	for _, variable := range variables {
		value = cmp.Or(value, s.getenv(variable))
	}
	return value
}

func (s Source) getenv(name string) string {
	if s.Environ == nil {
		return os.Getenv(name)
	}
	return environ.List(s.Environ).Get(name)
}

// keySetting is a setting that holds a key, or its path from the root.
func (s Source) keySetting(name string, variables ...string) string {
	value := s.setting(name, variables...)
	if info, err := os.Stat(s.inDir(value)); err == nil && !info.IsDir() {
		return s.inDir(value)
	}
	return value
}

func (s Source) checkSignIn() error {
	if googlehttp.IsOtherUniverse(s.setting("universe_domain", "GOOGLE_BACKEND_UNIVERSE_DOMAIN", "GOOGLE_CLOUD_UNIVERSE_DOMAIN")) {
		return errors.New("the gcs backend has a universe_domain, which gcedrift does not support")
	}
	return googlehttp.CheckMutualTLS(s.getenv)
}

func (s Source) storage(ctx context.Context) (*storage.Service, error) {
	if err := s.checkSignIn(); err != nil {
		return nil, fmt.Errorf("%w. To have Terraform read the state, "+
			"save the output of `terraform state pull` and name that file with --state", err)
	}
	transport, err := googlehttp.Transport(googlehttp.Identity{
		AccessToken: s.setting("access_token", "GOOGLE_OAUTH_ACCESS_TOKEN"),
		Credentials: s.keySetting("credentials", "GOOGLE_BACKEND_CREDENTIALS", "GOOGLE_CREDENTIALS"),
		Impersonate: s.setting("impersonate_service_account",
			"GOOGLE_BACKEND_IMPERSONATE_SERVICE_ACCOUNT", "GOOGLE_IMPERSONATE_SERVICE_ACCOUNT"),
		Delegates: strings.FieldsFunc(s.Settings["impersonate_service_account_delegates"], func(r rune) bool {
			return strings.ContainsRune("[]\", \n", r)
		}),
	}, storage.DevstorageReadOnlyScope)
	if err != nil {
		return nil, err
	}
	custom := s.setting("storage_custom_endpoint", "GOOGLE_BACKEND_STORAGE_CUSTOM_ENDPOINT", "GOOGLE_STORAGE_CUSTOM_ENDPOINT")
	endpoint := cmp.Or(custom, storageEndpoint)
	if parsed, err := url.Parse(endpoint); err != nil || parsed.Host == "" {
		return nil, fmt.Errorf("the storage endpoint %q is not a URL like %s", endpoint, storageEndpoint)
	}
	// Calls are resolved against the endpoint, so the documented ".../v1/b" works too.
	if strings.HasSuffix(endpoint, "/v1") {
		endpoint += "/"
	}
	return storage.NewService(ctx, option.WithEndpoint(endpoint), option.WithHTTPClient(&http.Client{
		Transport: transport,
		// A redirect would carry the token and the encryption key to another host.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}))
}

// download returns no data and no error for an object that does not exist.
func (s Source) download(ctx context.Context, bucket, object string) ([]byte, string, error) {
	origin := "gs://" + bucket + "/" + object
	api, err := s.storage(ctx)
	if err != nil {
		return nil, origin, fmt.Errorf("cannot read %s: %w", origin, err)
	}
	call := api.Objects.Get(bucket, object)
	if err := s.addEncryptionKey(call.Header()); err != nil {
		return nil, origin, fmt.Errorf("cannot read %s: %w", origin, err)
	}
	data, err := googlehttp.Retry(ctx, googlehttp.Patience, func(ctx context.Context) ([]byte, error) {
		response, err := call.Context(ctx).Download()
		if err != nil {
			return nil, err
		}
		defer response.Body.Close()
		return io.ReadAll(response.Body)
	})
	if err != nil && googlehttp.Status(err) != http.StatusNotFound {
		return nil, origin, explain(err, origin, "storage.objects.get")
	}
	return data, origin, nil
}

func (s Source) addEncryptionKey(header http.Header) error {
	text, err := googlehttp.PathOrContents(s.keySetting("encryption_key", "GOOGLE_ENCRYPTION_KEY"))
	if err != nil || text == "" {
		return err
	}
	key, err := base64.StdEncoding.DecodeString(text)
	if err != nil || len(key) != 32 {
		return errors.New("encryption_key (or GOOGLE_ENCRYPTION_KEY) is neither 32 bytes in base64 nor the path of a file that holds them")
	}
	digest := sha256.Sum256(key)
	header.Set("X-Goog-Encryption-Algorithm", "AES256")
	header.Set("X-Goog-Encryption-Key", base64.StdEncoding.EncodeToString(key))
	header.Set("X-Goog-Encryption-Key-Sha256", base64.StdEncoding.EncodeToString(digest[:]))
	return nil
}

func (s Source) gcsWorkspaces(ctx context.Context) ([]string, error) {
	origin := "gs://" + s.Settings["bucket"] + "/" + s.prefix()
	api, err := s.storage(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", origin, err)
	}
	names, err := googlehttp.Retry(ctx, googlehttp.Patience, func(ctx context.Context) (names []string, err error) {
		err = api.Objects.List(s.Settings["bucket"]).Prefix(s.prefix()).Delimiter("/").Pages(ctx, func(page *storage.Objects) error {
			for _, object := range page.Items {
				if name, ok := strings.CutSuffix(strings.TrimPrefix(object.Name, s.prefix()), stateSuffix); ok && name != "" {
					names = append(names, name)
				}
			}
			return nil
		})
		return names, err
	})
	if err != nil {
		return nil, explain(err, origin, "storage.objects.list")
	}
	return names, nil
}

func explain(err error, origin, permission string) error {
	switch status := googlehttp.Status(err); {
	case status == http.StatusForbidden && !googlehttp.IsRateLimit(err):
		return fmt.Errorf("cannot read %s: this needs %s, which roles/storage.objectViewer grants: %w", origin, permission, err)
	case status == http.StatusBadRequest && strings.Contains(strings.ToLower(err.Error()), "encrypt"):
		return fmt.Errorf("cannot read %s: check encryption_key or GOOGLE_ENCRYPTION_KEY: %w", origin, err)
	}
	return fmt.Errorf("cannot read %s: %w", origin, err)
}
