package blob

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

const (
	// patience is how long the storage may take to accept a connection or to begin an answer.
	patience = 10 * time.Second
	// slowest is the rate in bytes a second below which a transfer is given up.
	slowest = 256 << 10
	// tries is how often a request is made. An outage is then told to the caller within seconds.
	tries = 3
)

// bucket is a shelf in S3-compatible storage, where an object is durable once its PUT is answered.
type bucket struct {
	client       minio.Core
	name, prefix string
}

func openBucket(at Location) (*bucket, error) {
	secure := at.Endpoint.Scheme == "https"
	transport, err := minio.DefaultTransport(secure)
	if err != nil {
		return nil, err
	}
	transport.DialContext = (&net.Dialer{Timeout: patience}).DialContext
	transport.ResponseHeaderTimeout, transport.MaxIdleConnsPerHost = patience, pendingSyncs
	keys := credentials.NewStaticV4(at.AccessKey, at.SecretKey, at.SessionToken)
	if at.AccessKey == "" {
		keys = credentials.NewIAM("")
	}
	client, err := minio.NewCore(at.Endpoint.Host, &minio.Options{Creds: keys, Secure: secure, Region: at.Region, Transport: transport, MaxRetries: tries})
	if err != nil {
		return nil, fmt.Errorf("ASSAY_BLOB_URL: %w", err)
	}
	return &bucket{client: *client, name: at.Bucket, prefix: at.Prefix}, nil
}

// allowance is how long a transfer may take.
func allowance(size int64) time.Duration {
	return tries*patience + time.Duration(size/slowest)*time.Second
}

// stage goes through a temporary file, since an object's name and size must be known before it is sent.
func (b *bucket) stage(ctx context.Context, dir string, fill func(io.Writer) error) (func(string) error, error) {
	file, err := os.CreateTemp("", "assay-blob-*")
	if err != nil {
		return nil, err
	}
	// Without a name the file goes with the process, however that dies. Windows allows this only once it is closed.
	_ = os.Remove(file.Name())
	discard := func() error { return errors.Join(file.Close(), unlessGone(os.Remove(file.Name()))) }
	if err := fill(file); err != nil {
		return nil, errors.Join(err, discard())
	}
	return func(name string) error {
		size, err := file.Seek(0, io.SeekCurrent)
		if err == nil {
			ctx, cancel := context.WithTimeout(ctx, allowance(size))
			defer cancel()
			// One request leaves no parts behind, and takes up to 5 GiB, which is more than any blob.
			_, err = b.client.Client.PutObject(ctx, b.name, b.prefix+dir+"/"+name, io.NewSectionReader(file, 0, size), size,
				minio.PutObjectOptions{DisableMultipart: true})
		}
		return errors.Join(err, discard())
	}, nil
}

func (*bucket) flush(string) error { return nil }

// holds knows nothing: fetching a copy to compare would cost as much as sending one.
func (*bucket) holds(string, []byte) bool { return false }

func (b *bucket) open(ctx context.Context, key string) (io.ReadCloser, int64, error) {
	return b.get(ctx, key, minio.GetObjectOptions{})
}

func (b *bucket) get(ctx context.Context, key string, options minio.GetObjectOptions) (io.ReadCloser, int64, error) {
	content, info, _, err := b.client.GetObject(ctx, b.name, b.prefix+key, options)
	if err != nil {
		return nil, 0, missing(err)
	}
	return download{content}, info.Size, nil
}

// download is an object's content, whose reader gives up on storage that stalls.
type download struct{ io.ReadCloser }

func (d download) Read(p []byte) (int, error) {
	defer time.AfterFunc(tries*patience, func() { _ = d.Close() }).Stop()
	n, err := d.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		return n, unavailable(err)
	}
	return n, err
}

func missing(err error) error {
	if minio.ToErrorResponse(err).Code == minio.NoSuchKey {
		return fs.ErrNotExist
	}
	return err
}

func (b *bucket) source(ctx context.Context, key string) (Source, error) {
	info, err := b.client.StatObject(ctx, b.name, b.prefix+key, minio.StatObjectOptions{})
	return &object{ctx: ctx, bucket: b, key: key, size: info.Size}, missing(err)
}

// object is a Source that asks for a range at each read.
type object struct {
	ctx    context.Context
	bucket *bucket
	key    string
	size   int64
}

func (o *object) ReadAt(p []byte, offset int64) (n int, err error) {
	if length := min(int64(len(p)), o.size-offset); length > 0 {
		var options minio.GetObjectOptions
		if err := options.SetRange(offset, offset+length-1); err != nil {
			return 0, err
		}
		content, _, err := o.bucket.get(o.ctx, o.key, options)
		if err != nil {
			return 0, unavailable(err)
		}
		defer content.Close()
		if n, err = io.ReadFull(content, p[:length]); err != nil {
			return n, unavailable(err)
		}
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

func (*object) Close() error { return nil }

func (b *bucket) remove(ctx context.Context, key string) error {
	return b.client.RemoveObject(ctx, b.name, b.prefix+key, minio.RemoveObjectOptions{})
}

func (b *bucket) removeAll(ctx context.Context, dir string) error {
	return b.walk(ctx, dir+"/", func(key string, _ time.Time) error { return b.remove(ctx, key) })
}

func (b *bucket) walk(ctx context.Context, prefix string, visit func(string, time.Time) error) error {
	for info := range b.client.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: b.prefix + prefix, Recursive: true}) {
		if info.Err != nil {
			return info.Err
		}
		if strings.HasSuffix(info.Key, "/") {
			continue // Some stores list their folders.
		}
		if err := visit(strings.TrimPrefix(info.Key, b.prefix), info.LastModified); err != nil {
			return err
		}
	}
	// A listing that is cancelled just ends, and must not pass for a whole one.
	return ctx.Err()
}
