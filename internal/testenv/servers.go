package testenv

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// Ports returns ports on loopback that were free a moment ago, for programs that cannot pick their own.
func Ports(t testing.TB, count int) (ports []string) {
	t.Helper()
	for range count {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer listener.Close()
		ports = append(ports, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	}
	return ports
}

// Daemon starts a program, waits until ready returns nil, and stops it with a signal when the test ends.
func Daemon(t testing.TB, cmd *exec.Cmd, stop syscall.Signal, ready func() error) {
	t.Helper()
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		// Either fails only if it has ended already.
		_ = cmd.Process.Signal(stop)
		_ = cmd.Wait()
	})
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		if err = ready(); err == nil {
			return
		} else if time.Now().After(deadline) {
			said, _ := os.ReadFile(log.Name())
			t.Fatalf("%s did not start: %v\n%s", cmd.Path, err, said[max(0, len(said)-4000):])
		}
	}
}

// The bucket that S3 makes, and its credentials.
const (
	Bucket    = "assay"
	AccessKey = "tester"
	SecretKey = "a secret for tests alone"
)

// S3 starts SeaweedFS for a test, and returns the host and port of its S3 service.
func S3(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	identities := fmt.Sprintf(`{"identities": [{"name": "tester", "actions": ["Admin"], "credentials": [{"accessKey": %q, "secretKey": %q}]}]}`, AccessKey, SecretKey)
	if err := os.WriteFile(filepath.Join(dir, "s3.json"), []byte(identities), 0o600); err != nil {
		t.Fatal(err)
	}
	args := strings.Fields(`server -dir=. -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -master.peers=none -master.volumeSizeLimitMB=256
		-volume.max=64 -s3 -s3.config=s3.json -s3.port.iceberg=0 -filer.localSocket=filer.sock -s3.localSocket=s3.sock`)
	ports := Ports(t, 8)
	for i, service := range []string{"s3", "master", "volume", "filer"} {
		args = append(args, "-"+service+".port="+ports[2*i], "-"+service+".port.grpc="+ports[2*i+1])
	}
	cmd := exec.Command(Program(t, "weed"), args...)
	cmd.Dir = dir
	host := "127.0.0.1:" + ports[0]
	client, err := minio.New(host, &minio.Options{Creds: credentials.NewStaticV4(AccessKey, SecretKey, ""), Region: "us-east-1", MaxRetries: 1})
	if err != nil {
		t.Fatal(err)
	}
	Daemon(t, cmd, syscall.SIGKILL, func() error {
		_ = client.MakeBucket(t.Context(), Bucket, minio.MakeBucketOptions{}) // The write shows whether this try or an earlier one made it.
		_, err := client.PutObject(t.Context(), Bucket, "ready", strings.NewReader("yes"), 3, minio.PutObjectOptions{})
		return err
	})
	return host
}
