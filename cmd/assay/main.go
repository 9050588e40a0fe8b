// Command assay is an MCP server through which an AI agent does financial
// research and trades, while a person can check each step.
package main

import (
	"os"

	"assay/internal/app"
)

func main() { os.Exit(app.Main()) }
