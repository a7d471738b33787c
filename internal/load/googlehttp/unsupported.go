package googlehttp

import (
	"fmt"
	"strings"
)

// IsOtherUniverse reports whether a universe_domain names a cloud apart from Google's public one.
func IsOtherUniverse(domain string) bool { return domain != "" && domain != "googleapis.com" }

// CheckMutualTLS refuses the variables that make Google's libraries present a client certificate.
func CheckMutualTLS(getenv func(string) string) error {
	for _, setting := range [][2]string{
		{"GOOGLE_API_USE_CLIENT_CERTIFICATE", "true"}, {"GOOGLE_API_USE_MTLS_ENDPOINT", "always"}, {"GOOGLE_API_USE_MTLS", "always"},
	} {
		if strings.EqualFold(getenv(setting[0]), setting[1]) {
			return fmt.Errorf("%s asks for mTLS, which gcedrift does not support; "+
				"unset it for gcedrift, where your access policy allows a reading without a client certificate", setting[0])
		}
	}
	return nil
}
