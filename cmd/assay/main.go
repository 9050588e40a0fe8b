// Command assay is an MCP server through which an AI agent does financial
// research that a person can check.
package main

import (
	"os"

	"assay/internal/app"
)

func main() { os.Exit(app.Main()) }
