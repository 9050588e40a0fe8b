package drills

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"assay/internal/apptest"
	"assay/internal/testenv"
)

// process is a program of the install that is killed again and again, and started anew each time.
type process struct {
	// call makes one try at a call. A status of 0 says that no answer came. It is nil for a worker.
	call func(ctx context.Context, tool string, arguments []byte) apptest.Reply
	// start starts it, unless each call does.
	start   func()
	running atomic.Pointer[exec.Cmd]
}

// kill ends the process as a power cut would, and reports whether it was running.
func (p *process) kill() bool {
	cmd := p.running.Swap(nil)
	if cmd == nil || cmd.Process.Signal(syscall.SIGKILL) != nil {
		return false
	}
	if p.start != nil {
		_ = cmd.Wait() // It reports the signal.
		p.start()
	}
	return true
}

// adminKey is the key that ASSAY_API_KEYS gives every server of a drill.
const adminKey = "drill"

func serverProcess(t *testing.T, env apptest.Env, role string, log io.Writer) (p *process, url string) {
	p, address := new(process), "127.0.0.1:"+testenv.Ports(t, 1)[0]
	p.start = func() {
		cmd := env.Command(t, "serve", "--role", role, "--addr", address)
		cmd.Stderr = log
		check(t, cmd.Start())
		p.running.Store(cmd)
	}
	t.Cleanup(func() { _ = p.running.Load().Wait() }) // The end of the test has killed it.
	p.start()
	apptest.Eventually(t, "the server is ready", func() bool {
		return fetch(t.Context(), http.MethodGet, "http://"+address+"/readyz", nil).Status == http.StatusOK
	})
	if role != "worker" {
		p.call = func(ctx context.Context, tool string, arguments []byte) apptest.Reply {
			return fetch(ctx, http.MethodPost, "http://"+address+"/v1/public/"+strings.TrimPrefix(tool, "doc_"), arguments)
		}
	}
	return p, "http://" + address
}

func fetch(ctx context.Context, method, url string, body []byte) apptest.Reply {
	request, _ := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body)) // The URL is our own.
	request.Header = http.Header{"X-Api-Key": {adminKey}, "Content-Type": {"application/json"}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return apptest.Reply{}
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(response.Body); err != nil {
		return apptest.Reply{}
	}
	return apptest.Reply{Status: response.StatusCode, Body: body, Header: response.Header}
}

// stdioProcess is `assay mcp` under the official client, which starts it again as an agent's host would. It takes one call at a time.
func stdioProcess(t *testing.T, env apptest.Env, log io.Writer) *process {
	p := new(process)
	var session *sdk.ClientSession
	hangUp := func() {
		if session != nil {
			_ = session.Close() // It reports how the process ended.
		}
		session = nil
	}
	t.Cleanup(hangUp)
	p.call = func(ctx context.Context, tool string, arguments []byte) apptest.Reply {
		if session == nil {
			cmd := env.Command(t, "mcp")
			cmd.Stderr = log
			if session, _ = sdk.NewClient(&sdk.Implementation{Name: "drill"}, nil).Connect(ctx, &sdk.CommandTransport{Command: cmd}, nil); session == nil {
				return apptest.Reply{}
			}
			p.running.Store(cmd)
		}
		result, err := session.CallTool(ctx, &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
		if err != nil {
			hangUp()
			return apptest.Reply{}
		}
		reply := apptest.Reply{Status: http.StatusOK, Body: []byte(result.Content[0].(*sdk.TextContent).Text)}
		if result.IsError {
			_, reply.Body, _ = bytes.Cut(reply.Body, []byte(": "))
			reply.Status = int(reply.Number("status"))
		}
		return reply
	}
	return p
}

// commandProcess is `assay call`, run once for each call.
func commandProcess(t *testing.T, env apptest.Env, log io.Writer) *process {
	p := new(process)
	p.call = func(_ context.Context, tool string, arguments []byte) apptest.Reply {
		var out bytes.Buffer
		cmd := env.Command(t, "call", tool, string(arguments))
		if cmd.Stdout, cmd.Stderr = &out, log; cmd.Start() != nil {
			return apptest.Reply{}
		}
		p.running.Store(cmd)
		_ = cmd.Wait() // The exit code says the same.
		// A command prints a refusal without its status.
		return apptest.Reply{Status: map[int]int{0: http.StatusOK, 1: http.StatusBadRequest}[cmd.ProcessState.ExitCode()], Body: out.Bytes()}
	}
	return p
}

// ownPostgres starts a PostgreSQL server that the test may crash.
func ownPostgres(t *testing.T) (url string, crash func()) {
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin") // The pattern is sound.
	if found == nil {
		testenv.Absent(t, "needs Debian's postgresql")
	}
	dir, err := os.MkdirTemp("", "assay-drill-")
	check(t, err)
	t.Cleanup(func() { check(t, os.RemoveAll(dir)) })
	var as *syscall.Credential
	if os.Getuid() == 0 {
		owner, err := user.Lookup("postgres")
		check(t, err)
		uid, err := strconv.Atoi(owner.Uid)
		check(t, err)
		check(t, os.Chown(dir, uid, -1))
		as = &syscall.Credential{Uid: uint32(uid)}
	}
	run := func(program string, arguments ...string) {
		cmd := exec.Command(filepath.Join(found[len(found)-1], program), append(arguments, "-D", "data")...)
		cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Credential: as}
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", program, err, out)
		}
	}
	start := func() {
		run("pg_ctl", "start", "-w", "-l", "log", "-o", "-c listen_addresses= -c unix_socket_directories="+dir)
	}
	stop := func() { run("pg_ctl", "stop", "-m", "immediate") }
	run("initdb", "-A", "trust", "-U", "postgres", "-E", "UTF8", "--no-sync")
	start()
	t.Cleanup(stop)
	return "postgres://postgres@/postgres?host=" + dir, func() {
		stop()
		start()
	}
}

// cable carries connections to a server, until it is pulled.
type cable struct {
	net.Listener
	mu     sync.Mutex
	pulled bool
	open   []net.Conn
}

func cableTo(t *testing.T, address string) *cable {
	c := &cable{Listener: apptest.Listen(t)}
	t.Cleanup(func() { c.pull(true) })
	go func() {
		for {
			near, err := c.Accept()
			if err != nil {
				return
			}
			far, err := net.Dial("tcp", address)
			if err != nil {
				near.Close()
				continue
			}
			c.mu.Lock()
			if c.open = append(c.open, near, far); c.pulled {
				near.Close()
			}
			c.mu.Unlock()
			for _, ends := range [][2]net.Conn{{near, far}, {far, near}} {
				go func() {
					defer ends[0].Close()
					_, _ = io.Copy(ends[0], ends[1]) // Either way the connection is over.
				}()
			}
		}
	}()
	return c
}

func (c *cable) pull(out bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, conn := range c.open {
		conn.Close()
	}
	c.pulled, c.open = out, nil
}
