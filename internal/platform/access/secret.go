package access

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// NewSecret returns 130 random bits as text after a prefix, and the hash under which that is stored.
func NewSecret(prefix string) (secret, hash string) {
	secret = prefix + strings.ToLower(rand.Text())
	return secret, Hash(secret)
}

// Hash returns the form in which a random secret is stored. Such a secret needs no salt or stretching.
func Hash(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}
