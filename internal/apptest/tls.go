package apptest

import (
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// HTTPS starts a server on loopback whose certificate is that of TrustTestServers, and returns its origin.
func HTTPS(t testing.TB, handler http.HandlerFunc) string {
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		t.Skip("needs a system on which Go reads SSL_CERT_FILE")
	}
	server := httptest.NewTLSServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// While TrustTestServers runs, these give a certificate for 127.0.0.1, its key, and the hash by which Chromium is told to trust it.
var (
	CertFile string
	KeyFile  string
	CertPin  string
)

// TrustTestServers is a TestMain under which this process, and Node and Python if it starts
// them, trust only the test certificate. Roots are read once, so no test can do this for itself.
func TrustTestServers(m *testing.M) {
	server := httptest.NewTLSServer(nil)
	server.Close()
	certificate := server.TLS.Certificates[0]
	dir, err := os.MkdirTemp("", "assay-tls")
	must(err)
	defer os.RemoveAll(dir)
	key, err := x509.MarshalPKCS8PrivateKey(certificate.PrivateKey)
	must(err)
	CertFile, KeyFile = filepath.Join(dir, "cert.pem"), filepath.Join(dir, "key.pem")
	must(os.WriteFile(CertFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Certificate[0]}), 0o600))
	must(os.WriteFile(KeyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	pin := sha256.Sum256(server.Certificate().RawSubjectPublicKeyInfo)
	CertPin = base64.StdEncoding.EncodeToString(pin[:])
	must(os.Setenv("SSL_CERT_FILE", CertFile))
	must(os.Setenv("NODE_EXTRA_CA_CERTS", CertFile))
	m.Run()
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
