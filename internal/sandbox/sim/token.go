package sim

import (
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// signingKey is no secret. It tells the sandbox's tokens from all others, and
// is fixed so that they outlive a restart.
const signingKey = "tenon sandbox"

// Token says who is calling.
type Token struct {
	// Principal is an Azure object ID, or a Google member such as
	// serviceAccount:EMAIL.
	Principal string `json:"oid"`
	// Client and Tenant are Azure's application and directory IDs.
	Client string `json:"appid,omitempty"`
	Tenant string `json:"tid,omitempty"`
	// Scopes are Google OAuth scopes, or the Azure resource asked for.
	Scopes []string `json:"scopes,omitempty"`
	// Audience is set in a Google ID token, which has no scopes: it is whom the token is for.
	Audience string `json:"audience,omitempty"`
	// Run tells one command of the deployer from another. A workload has none.
	Run string `json:"run,omitempty"`
	// Expires is zero for a token that does not.
	Expires time.Time `json:"-"`
}

type claims struct {
	Token
	jwt.RegisteredClaims
}

// Sign encodes the token as a JWT, to be sent as a bearer token.
func (t Token) Sign() string {
	c := claims{Token: t}
	if !t.Expires.IsZero() {
		c.ExpiresAt = jwt.NewNumericDate(t.Expires)
	}
	// Signing plain strings with an HMAC key cannot fail.
	signed, _ := jwt.NewWithClaims(jwt.SigningMethodHS256, c).SignedString([]byte(signingKey))
	return signed
}

// Verify decodes a token that Sign made and that has not expired by now.
func Verify(signed string, now time.Time) (*Token, error) {
	var c claims
	_, err := jwt.ParseWithClaims(signed, &c,
		func(*jwt.Token) (any, error) { return []byte(signingKey), nil },
		jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Alg()}),
		jwt.WithTimeFunc(func() time.Time { return now }))
	if err != nil {
		return nil, err
	}
	if c.ExpiresAt != nil {
		c.Expires = c.ExpiresAt.Time
	}
	return &c.Token, nil
}
