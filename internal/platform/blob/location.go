package blob

import (
	"cmp"
	"errors"
	"net/url"
	"strings"
)

// Location says where blobs are: in a Bucket if one is named, and otherwise in a Folder.
type Location struct {
	Folder string

	Bucket, Prefix, Region string
	Endpoint               *url.URL
	// Without an AccessKey, the machine's own role at Amazon is used.
	AccessKey, SecretKey, SessionToken string
}

// ParseBucket reads s3://BUCKET/PREFIX?endpoint=ORIGIN&region=NAME, and the usual AWS variables for what that leaves out.
func ParseBucket(text string, getenv func(string) string) (Location, error) {
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "s3" || u.Host == "" || u.Port() != "" || u.User != nil {
		return Location{}, errors.New("must be a folder, or s3://BUCKET/PREFIX?endpoint=https://HOST with the key in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	}
	options := u.Query()
	at := Location{
		Bucket: u.Host, Region: cmp.Or(options.Get("region"), getenv("AWS_REGION")),
		AccessKey: getenv("AWS_ACCESS_KEY_ID"), SecretKey: getenv("AWS_SECRET_ACCESS_KEY"), SessionToken: getenv("AWS_SESSION_TOKEN"),
	}
	if prefix := strings.Trim(u.Path, "/"); prefix != "" {
		at.Prefix = prefix + "/"
	}
	endpoint := cmp.Or(options.Get("endpoint"), getenv("AWS_ENDPOINT_URL_S3"), getenv("AWS_ENDPOINT_URL"))
	at.Endpoint, err = url.Parse(strings.TrimRight(cmp.Or(endpoint, "https://s3.amazonaws.com"), "/"))
	options.Del("endpoint")
	options.Del("region")
	switch {
	case len(options) > 0:
		// A misspelt endpoint would send the blobs to Amazon.
		return at, errors.New("takes only the options endpoint and region")
	case err != nil || at.Endpoint.Scheme != "http" && at.Endpoint.Scheme != "https" || at.Endpoint.Host == "" || at.Endpoint.Path != "":
		return at, errors.New("needs an endpoint such as https://storage.example.com, with no path")
	case (at.AccessKey == "") != (at.SecretKey == "") || at.AccessKey == "" && endpoint != "":
		return at, errors.New("needs both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	}
	return at, nil
}
